from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.test import Client

from billboards.crews import orders
from billboards.crews.models import Crew, Outage, WorkOrder, WorkPhoto
from billboards.delivery.models import Posting
from billboards.delivery.postings import record_posting
from ooh_market.artwork import submissions
from ooh_market.contracts import changes
from tests.billboards.delivery.helpers import picture
from tests.factories import day, make_contract, make_face

pytestmark = pytest.mark.django_db


class Phone:
    def __init__(self, *areas):
        self.crew = Crew.objects.create(name="Van", areas=list(areas))
        self.address, self.client = (
            urlsplit(orders.new_link(self.crew)).path,
            Client(enforce_csrf_checks=True),
        )

    def jobs(self):
        return self.client.get(f"{self.address}jobs.json").json()["jobs"]

    def report(self, job, **fields):
        sent = {"key": uuid4(), "ticket": job["ticket"], "day": day(0)} | fields
        return self.client.post(f"{self.address}reports", sent)


def sold(first=0, last=9, **face):
    return make_contract(make_face(**{"area": "North"} | face), day(first), day(last), price=4321)


def statuses():
    return sorted(WorkOrder.objects.values_list("kind", "status"))


def test_a_crew_sees_its_own_jobs_along_the_road_and_no_price():
    north, south = Phone("North"), Phone("South")
    for code, latitude in {"A": 40.2, "B": 40.0, "C": 40.5, "D": 40.1}.items():
        sold(code=code, latitude=latitude, longitude=-80)
    sold(first=3, code="E"), sold(code="F", area="South"), sold(first=30, last=40, code="G")
    assert ["".join(job["face"] for job in phone.jobs()) for phone in (north, south)] == ["CADBE", "F"]
    assert "4321" not in str([job | {"ticket": ""} for job in north.jobs()])
    assert south.report(north.jobs()[0]).status_code == 400
    orders.new_link(north.crew)
    assert north.client.get(north.address).status_code == 404


def test_a_report_with_photos_posts_the_poster_once_even_if_the_job_has_gone_to_another_crew():
    phone, key = Phone("North"), uuid4()
    sold(first=-2)
    [job] = phone.jobs()
    orders.assign(WorkOrder.objects.get(), Phone().crew)
    for _ in range(2):
        assert phone.report(job, key=key, day=day(-1), photos=[picture(), picture()]).status_code == 200
    posting = Posting.objects.get()
    assert (posting.posted_on, WorkPhoto.objects.count(), statuses()) == (day(-1), 2, [("posting", "done")])
    assert posting.photo.read() == WorkPhoto.objects.first().file.read() == picture().read()


def test_what_could_not_be_done_waits_on_today_until_it_is_given_out_again(owner_client):
    phone = Phone("North")
    sold()
    phone.report(phone.jobs()[0], reason="access", note="Locked gate")
    assert (phone.jobs(), "Work that could not be done" in owner_client.get("/admin/").text) == ([], True)
    address = f"/admin/billboards/workorder/{WorkOrder.objects.get().pk}/change/"
    assert "Locked gate" in owner_client.get(address).text
    owner_client.post(address, {"step": "assign", "assign-crew": phone.crew.pk})
    assert len(phone.jobs()) == 1


def test_a_report_on_a_booking_that_was_cancelled_meanwhile_is_kept_for_the_office():
    phone, contract = Phone("North"), sold()
    [job] = phone.jobs()
    changes.cancel(contract, by=None)
    assert (phone.jobs(), statuses()) == ([], [("posting", "cancelled")])
    assert "is not booked" in phone.report(job, photos=[picture()]).json()["message"]
    assert (phone.jobs(), statuses(), WorkPhoto.objects.count()) == ([], [("posting", "failed")], 1)


def test_orders_follow_the_posting_list_the_contract_and_new_artwork():
    phone, contract = Phone("North"), sold(last=3)
    submissions.approve(old := submissions.submit_artwork(contract, picture()))
    assert phone.client.get(phone.jobs()[0]["artwork"][0])["Content-Type"] == "image/jpeg"
    record_posting(contract.lines.get().flight, day(0))
    assert [(job["work"], job["due"]) for job in phone.jobs()] == [("Take down", str(day(4)))]
    changes.extend(contract, day(60), by=None)
    submissions.approve(submissions.submit_artwork(contract, picture(), replaces=old))
    assert [job["work"] for job in phone.jobs()] == ["Change of copy"]
    assert statuses() == [("change", "open"), ("posting", "done"), ("removal", "cancelled")]


def test_a_repair_ends_its_outage():
    phone = Phone("North")
    orders.save_outage(Outage(face=make_face(area="North"), what="Lights out", first=day(-5)))
    phone.report(phone.jobs()[0])
    assert Outage.objects.get().last == day(-1)
