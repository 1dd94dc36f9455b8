from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from billboards.inventory.models import Face
from ooh_market.contracts.changes import cancel
from ooh_market.recommendations.learner import LEARNER
from ooh_market.recommendations.lists import recommend
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from tests.support import run_job
from waypost.errors import Refusal
from waypost.files.registry import get_export

DATES = day(20), day(33)


def faces_of(items):
    return [item.face for item in items]


def test_an_empty_installation_gives_empty_lists(cafe):
    lists = recommend(cafe, *DATES)

    assert lists.book_again == lists.new_for_you == []


def test_with_no_history_the_nearest_come_first_and_then_the_most_seen(cafe):
    quiet, busy = make_face(weekly_impressions=10), make_face(weekly_impressions=9000)
    far = make_face(latitude=37.80, longitude=-122.42)
    near = make_face(latitude=37.762, longitude=-122.42)

    items = recommend(cafe, *DATES).new_for_you

    assert faces_of(items) == [near, far, busy, quiet]
    assert items[0].reason == "220 m from your business"
    assert sum(item.score for item in items) == pytest.approx(1)


def test_a_new_advertiser_gets_its_industrys_faces_and_no_names(cafe):
    popular, coffee = make_face(), make_face()
    for start in (-30, -20):
        make_contract(popular, day(start), day(start))
    make_contract(coffee, day(-30), day(-30), make_advertiser(industry="coffee"))

    first, second = recommend(cafe, *DATES).new_for_you

    assert (first.face, first.reason) == (coffee, "Booked by other businesses")  # it has only one competitor
    assert (second.face, second.reason) == (popular, "Booked more often than most faces")

    for start in (-20, -10):
        make_contract(coffee, day(start), day(start), make_advertiser(industry="coffee"))
    assert recommend(cafe, *DATES).new_for_you[0].reason == "Booked by others in your industry"


def test_lists_hold_only_what_can_be_booked_for_the_dates(cafe):
    screen, lapsed, sold, held = make_screen(), make_face(), make_face(), make_face()
    for rule in ({"is_for_sale": False}, {"lead_days": 30}, {"minimum_days": 28}):
        make_face(**rule)
    make_contract(screen, *DATES, slots=5)
    make_contract(sold, day(33), None)
    for face, hours in ((lapsed, -1), (held, 1)):
        expiry = {"hold_expires_at": timezone.now() + timedelta(hours=hours)}
        make_contract(face, *DATES, status="hold", contract=expiry)

    assert set(faces_of(recommend(cafe, *DATES).new_for_you)) == {screen, lapsed}


def test_a_list_looks_past_any_number_of_faces_that_cannot_be_booked(cafe):
    Face.objects.bulk_create(
        Face(code=f"N{n}", latitude=37.76, longitude=-122.42, lead_days=90) for n in range(250)
    )
    far = make_face()

    assert faces_of(recommend(cafe, *DATES).new_for_you) == [far]


def test_a_booking_moves_a_face_to_book_again_and_a_cancellation_back(cafe):
    face = make_face()
    recommend(cafe, *DATES)
    contract = make_contract(face, day(1), day(2), cafe)

    lists = recommend(cafe, *DATES)
    assert lists.new_for_you == []
    assert [(item.face, item.reason) for item in lists.book_again] == [
        (face, f"You booked it for {day(1):%B %Y}")
    ]

    cancel(contract, by=None)
    assert faces_of(recommend(cafe, *DATES).new_for_you) == [face]


@pytest.mark.parametrize(("last", "cause"), [(19, "before the first"), (5000, "three years")])
def test_senseless_dates_are_refused(cafe, last, cause):
    with pytest.raises(Refusal, match=cause):
        recommend(cafe, day(20), day(last))


def test_a_trained_model_serves_newcomers_and_new_faces_and_follows_bookings(cafe, past_contracts):
    assert run_job("train", model="media", variant="default").result["live"]
    mission, downtown = make_face(area="Mission", rate=100), make_face(area="Downtown", rate=100)

    before = {item.face: item for item in recommend(cafe, *DATES, count=20).new_for_you}
    assert {face.area for face in list(before)[:6]} == {"Mission"}
    assert before[mission].reason == "Your industry often advertises in Mission"

    make_contract(Face.objects.filter(area="Downtown").earliest("pk"), day(1), day(2), cafe)
    after = {item.face: item for item in recommend(cafe, *DATES, count=20).new_for_you}
    assert after[downtown].score > before[downtown].score


def test_the_learner_says_when_there_is_new_data_and_what_is_missing(cafe, past_contracts):
    mark = LEARNER.data_mark()
    make_contract(make_face(), day(1), day(2), cafe)

    assert "" != mark != LEARNER.data_mark()
    assert any(note.startswith("Faces with no area: 1.") for note in LEARNER.advice())


def test_the_export_gives_ten_for_each_advertiser_and_with_dates_only_free_ones(cafe):
    faces = [make_face() for _ in range(12)]
    make_contract(faces[5], *DATES, cafe)
    rows = get_export("recommendations").rows

    assert [row[:2] for row in rows(None, None)] == [("Corner Cafe", rank) for rank in range(1, 11)]
    assert next(iter(rows(None, None)))[2] == faces[5].code
    assert faces[5].code not in [row[2] for row in rows(*DATES)]


def test_the_page_shows_both_lists_in_a_fixed_number_of_queries(cafe, cafe_client):
    make_contract(make_face(name="Old favourite"), day(-9), day(-8), cafe)
    counts = []
    for _ in range(2):
        for _ in range(4):
            make_face(name="Fresh")
        cafe_client.get(reverse("portal:recommended"))
        with CaptureQueriesContext(connection) as queries:
            page = cafe_client.get(reverse("portal:recommended")).text
        counts.append(sum("core_installation" not in query["sql"] for query in queries))

    assert (
        page.index("Book again")
        < page.index("Old favourite")
        < page.index("New for you")
        < page.index("Fresh")
    )
    assert counts[0] == counts[1]
