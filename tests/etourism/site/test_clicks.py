from collections import Counter

import pytest
from django.contrib.auth.models import AnonymousUser

from etourism.insights.models import DailyViews
from etourism.insights.reports import funnel_by_trip
from etourism.insights.tallies import tally_lists
from etourism.ranking.lists import trips_by_response
from etourism.site.visits import arrive_from_outside
from etourism.visitors.models import Click, ServedList, Visitor
from tests.etourism.traveller import Traveller, links_in, trips_in
from tests.factories import day

pytestmark = pytest.mark.usefixtures("trips")


def test_a_first_visit_is_recorded_and_one_click_changes_both_lists(traveller):
    before = traveller.get("/")
    main, box = ServedList.objects.order_by("pk")
    assert (main.trip_ids, len(box.trip_ids)) == ([trip.pk for trip in trips_in(before, "trips")], 5)
    traveller.get(links_in(before, "trips")[2])
    click = Click.objects.get()
    assert (click.served_list, click.position) == (main, 3)
    after = traveller.get("/")
    assert trips_in(after, "trips") != trips_in(before, "trips")
    assert [trip.category for trip in trips_in(after, "recommended")].count(click.trip.category) >= 3
    assert f"Because you looked at {click.trip.category.lower()} trips" in after.text


def test_a_diver_and_a_trekker_get_different_boxes():
    for category in ("Diving", "Trekking"):
        traveller = Traveller()
        traveller.look_at(category, 3)
        assert [trip.category for trip in traveller.trips("/", "recommended")].count(category) >= 3


def test_three_trips_of_one_kind_bring_more_of_it_into_the_main_list(monkeypatch):
    before = after = 0
    for luck, category in enumerate(["Diving", "Trekking", "Beach", "Food", "Sailing"]):
        monkeypatch.setattr(
            "etourism.ranking.lists._luck_of", lambda catalogue, visitor, luck=luck: 10 * luck
        )
        traveller = Traveller()
        before += [trip.category for trip in traveller.trips()].count(category)
        for _ in range(3):
            traveller.get(traveller.links(f"/?category={category}", "trips")[-1])
        after += [trip.category for trip in traveller.trips()].count(category)
    assert after >= 1.5 * before


def test_a_first_visitors_lists_are_varied_however_popular_one_kind_is(traveller, trips):
    for number in range(30):
        visitor = Visitor.objects.create(key=number)
        Click.objects.bulk_create(Click(visitor=visitor, trip=trip) for trip in trips[2::5][number % 4 :: 4])
    response = traveller.get("/")
    for name, most in (("recommended", 2), ("trips", 4)):
        shown = trips_in(response, name)
        assert [trip.category for trip in shown].count("Beach") == most
        assert max(Counter((trip.category, trip.country) for trip in shown).values()) <= 2


def test_a_shared_link_teaches_its_visitors_own_lists_once(traveller, trips):
    for trip in [trips[1], trips[6], trips[11], trips[1]]:
        traveller.get(trip.get_absolute_url())
    assert [trip.category for trip in traveller.trips("/", "recommended")].count("Trekking") == 3
    assert list(Click.log.values_list("kind", "is_shared")) == [("arrival", False)] * 3


def test_pages_that_nobody_records_show_each_trip_once(monkeypatch):
    monkeypatch.setattr("etourism.ranking.lists.VARIED_PAGES", 3)
    stranger = Traveller(**{"sec-gpc": "1"})
    seen = [trip for page in range(1, 11) for trip in stranger.trips(f"/?page={page}")]
    assert len(set(seen)) == len(seen) == 100


def test_a_groups_clicks_lead_its_own_main_list(trips):
    def member(age):
        traveller = Traveller()
        traveller.post("/you/preferences/", {"age": age, "gender": "female"})
        return traveller

    for number, (age, liked) in enumerate([(22, trips[2::5]), (70, trips[3::5])] * 5):
        visitor = Visitor.objects.create(key=number, age=age, gender="female")
        Click.objects.bulk_create(Click(visitor=visitor, trip=trip) for trip in liked[number::3])
    for age, own, other in ((23, "Beach", "Food"), (68, "Food", "Beach")):
        categories = [trip.category for trip in member(age).trips()]
        assert categories[:3] == [own] * 3 and other in categories


@pytest.mark.parametrize(
    "headers",
    [{"sec-purpose": "prefetch;prerender"}, {"purpose": "prefetch"}, {"user-agent": "Googlebot/2.1"}],
)
def test_prefetches_and_crawlers_teach_nothing(traveller, headers):
    for link in traveller.links()[:3]:
        assert traveller.get(link, headers=headers).status_code == 200
    assert not Click.log.exists()
    assert Visitor.objects.get().recently_seen == []


def test_a_click_and_four_reloads_are_one_click(traveller):
    link = traveller.links()[0]
    for _ in range(5):
        traveller.get(link)
    assert Click.objects.count() == 1


def test_a_click_must_name_a_list_that_showed_that_trip_to_that_visitor(traveller, trips):
    link = traveller.links()[0]
    Traveller().get(link)
    served = ServedList.objects.order_by("pk").first()
    unlisted = next(trip for trip in trips if trip.pk not in served.trip_ids)
    for name in (served.pk, "", "x", "9" * 40, "²"):
        assert traveller.get(unlisted.get_absolute_url(), {"list": name}).status_code == 200
    assert not Click.objects.exists()


def test_clicking_again_or_with_new_cookies_does_not_push_a_trip_up(traveller):
    search = "/?q=trip+77"
    for _ in range(5):
        traveller.get(traveller.links(search)[0])
    assert Click.objects.count() == 5
    for stranger in (Traveller() for _ in range(12)):
        stranger.get(stranger.links(search)[0])
    assert Click.objects.filter(is_shared=True).count() == 10


def test_paging_after_clicks_shows_each_trip_once(traveller):
    seen = []
    for page in range(1, 11):
        response = traveller.get("/", {"page": page})
        seen += trips_in(response, "trips")
        traveller.get(links_in(response, "trips")[-1])
    assert len(set(seen)) == len(seen) == 100
    assert traveller.trips("/?page=4") == seen[30:40]


def test_a_page_view_is_one_impression_a_trip(traveller):
    traveller.look_at("Diving", 3)
    ServedList.objects.update(is_tallied=True)
    response = traveller.get("/?category=Diving")
    main, box = (set(trips_in(response, name)) for name in ("trips", "recommended"))
    assert main & box
    assert (tally_lists(), tally_lists()) == (2, 0)
    assert DailyViews.objects.count() == 15
    assert sum(funnel.views for funnel in funnel_by_trip(day(-1)).values()) == len(main | box)


def test_a_returning_visitors_page_is_two_reads_and_a_write(traveller, django_assert_max_num_queries):
    traveller.look_at("Diving", 2)
    traveller.get("/")
    counts = []
    # Each process checks its caches every two seconds, so take the best of a few.
    for _ in range(3):
        with django_assert_max_num_queries(12) as queries:
            traveller.get("/")
        counts.append(len(queries))
    assert min(counts) == 3


def test_trips_that_draw_clicks_respond_best(traveller):
    traveller.get(traveller.links()[9])
    assert trips_by_response()[0][0] == Click.objects.get().trip


def test_an_arrival_starts_the_box_and_marks_later_requests(rf, traveller, trips):
    request = rf.get("/go/abc")
    request.user = AnonymousUser()
    response = arrive_from_outside(request, trips[1], "screen 7")
    assert response.url == trips[1].get_absolute_url()
    traveller.cookies = response.cookies
    assert "Because you looked at trekking trips" in traveller.get("/").text
    traveller.post(trips[5].get_absolute_url(), {"name": "A", "email": "a@example.com", "party_size": 2})
    assert trips[5].bookings.get().source == "screen 7"
