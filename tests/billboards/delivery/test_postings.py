import pytest

from billboards.delivery import crew_pages
from billboards.delivery.models import Posting
from billboards.delivery.postings import crew_tasks, crew_work, record_posting, record_removal
from tests.billboards.delivery.helpers import client_of, make_creative, pdf_text, picture, poster_line, video
from tests.factories import day, make_advertiser
from waypost.core.models import Installation
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db


def work(through):
    return [(task.flight, task.due, task.goes_up) for task in crew_tasks(crew_work(day(through)))]


def test_the_list_follows_a_poster_up_and_down():
    flight = poster_line(-1, 3).flight
    poster_line(9, 20), poster_line(0, 5, status="hold")
    assert work(7) == [(flight, day(-1), True)]
    record_posting(flight, day(0))
    assert (work(3), work(4)) == ([], [(flight, day(4), False)])
    record_removal(flight, day(0))
    assert work(7) == []


def test_a_poster_from_before_going_live_is_up_already():
    Installation(go_live=day(0)).save()
    flight = poster_line(-20, 3).flight
    poster_line(-28, -10)
    assert work(7) == [(flight, day(4), False)]


def test_what_cannot_have_happened_is_refused():
    flight = poster_line(-5, 5).flight
    with pytest.raises(Refusal, match="still to come"):
        record_posting(flight, day(1))
    with pytest.raises(Refusal, match="must be a photo"):
        record_posting(flight, day(0), video(3))
    with pytest.raises(Refusal, match="never recorded as up"):
        record_removal(flight, day(0))
    make_creative(flight, status="pending")
    with pytest.raises(Refusal, match="not been approved"):
        record_posting(flight, day(0))


def test_the_crews_photo_reaches_only_the_posters_advertiser():
    line, crew = poster_line(0, 5), client_of(role="traffic")
    assert line.face.code in pdf_text(crew.get("/admin/postings/?pdf").getvalue())
    address, done = f"/admin/postings/{line.flight_id}/", {"day": day(0), "photo": picture(kind="JPEG")}
    assert client_of(role="read_only").post(address, {"day": day(0)}).status_code == 403
    assert "Recorded for" in crew.post(address, done, follow=True).text
    photo = f"/advertise/postings/{Posting.objects.get().pk}/photo"
    assert client_of(line.contract.advertiser).head(photo)["Content-Type"] == "image/jpeg"
    assert client_of(make_advertiser()).get(photo).status_code == 404


def test_a_poster_that_was_billed_elsewhere_is_up_already():
    up, due = poster_line(-3, 3), poster_line(-2, 3)
    for line in (up, due):
        line.contract.billed_through = day(-3)
        line.contract.save()
    assert work(7) == [(due.flight, day(-2), True), (up.flight, day(4), False)]


def test_the_sheet_has_every_page_and_the_crew_keeps_its_place(monkeypatch):
    monkeypatch.setattr(crew_pages, "PAGE_SIZE", 1)
    later, sooner, crew = poster_line(0, 20), poster_line(-1, 20), client_of(role="traffic")
    assert [task.flight for task in crew.get("/admin/postings/?page=2").context["tasks"]] == [later.flight]
    sheet = pdf_text(crew.get("/admin/postings/?pdf").getvalue())
    assert sheet.index(sooner.face.code) < sheet.index(later.face.code)
    done = crew.post(f"/admin/postings/{later.flight_id}/?q={later.face.code}", {"day": day(0)}, follow=True)
    assert "Nothing matches" in done.text
    assert list(crew.get("/admin/postings/?show=unproved").context["page"]) == [later.flight]
