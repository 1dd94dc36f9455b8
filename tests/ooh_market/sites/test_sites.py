from datetime import date, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from billboards.inventory.models import Face, Site
from ooh_market.contracts import changes, holds
from ooh_market.recommendations.lists import recommend
from ooh_market.sites import notices
from ooh_market.sites.models import Cost, Landlord, Lease, Permit
from ooh_market.sites.restrictions import flights_against_bans
from tests.factories import day, make_advertiser, make_contract, make_face
from tests.files.support import asked, counts, exported, exported_text, install, load
from tests.ooh_market.shopping import booked, plan_for
from tests.ooh_market.sites.leasing import make_lease
from waypost.errors import Refusal
from waypost.files.report import BadRows
from waypost.ledger.balances import trial_balance
from waypost.ledger.models import Account

pytestmark = pytest.mark.django_db
LEASES = "code,landlord,face,start,end,annual_rent,share,rule\n"


def test_faces_at_one_point_share_a_site_until_one_moves():
    def grouped():
        return sorted("".join(face.code for face in site.faces.all()) for site in Site.objects.all())

    load("faces", "code,latitude,longitude\nA,37.7,-122.4\nB,37.700001,-122.4\nC,37.8,-122.4\nD,,")
    load("faces", "code,latitude,longitude\nE,37.8,-122.4")
    assert grouped() == ["AB", "CE"]
    site = Face.objects.get(code="C").site
    load("faces", "code,latitude,longitude\nB,37.75,-122.4\nC,37.9,-122.4\nE,37.9,-122.4\nD,37.7,-122.4")
    assert (grouped(), Face.objects.get(code="C").site) == (["AD", "B", "CE"], site)


def test_a_banned_category_cannot_be_sold_by_any_road():
    face, brewer = make_face(rate=700), make_advertiser(industry="alcohol")
    plan, running = plan_for(face, 60, 66, brewer), booked(face, 10, 19, brewer)
    lease = make_lease([face], day(20), banned_categories=["Alcohol "])
    for sell in (
        lambda: plan_for(face, 30, 36, brewer, waive_rules=True),
        lambda: holds.hold(plan, by=None, waive_rules=True),
        lambda: holds.accept(plan, by=None, waive_rules=True),
        lambda: changes.extend(running, day(25), by=None),
    ):
        with pytest.raises(Refusal, match="not allowed at this site"):
            sell()
    lists = recommend(brewer, day(30), day(36))
    assert (lists.book_again, lists.new_for_you, flights_against_bans()) == ([], [], [])
    booked(face, 30, 36, make_advertiser(industry="Coffee"))
    Lease.objects.filter(pk=lease.pk).update(start=day(0))
    assert flights_against_bans() == [running.lines.get().flight]


def test_selling_past_a_lease_or_permit_warns_until_a_later_one_covers_it(owner_client):
    face = make_face(code="A")
    make_lease([face], day(-9), code="OLD", end=day(20))
    Permit.objects.create(code="P1", expires=day(25)).faces.add(face)
    address = f"/admin/deals/{make_contract(face, day(1), day(30), price=1).pk}/"
    page = owner_client.get(address).text
    assert "past the end of lease OLD" in page and "past the end of permit P1" in page
    make_lease([face], day(21))
    assert "lease OLD" not in owner_client.get(address).text


def test_a_date_reaches_today_three_times_and_when_it_passes(clock):
    expires, seen = date(2027, 12, 31), []
    Permit.objects.create(code="P", expires=expires)
    for ahead in (*range(183, 177, -1), 91, 90, 89, 31, 30, 29, 0, -1, -2):
        clock(expires - timedelta(ahead))
        if notices.put_by(Permit.objects.filter(pk__in=notices.permits_to_see())):
            seen.append(ahead)
    assert seen == [180, 90, 30, -1]


def test_today_names_a_notice_date(owner_client):
    make_lease([make_face()], day(-9), code="L7", end=day(400), notice_by=day(170))
    assert "L7: notice by" in owner_client.get("/admin/").text


def test_renewing_a_permit_shares_its_fee_among_its_faces():
    permit = Permit.objects.create(code="P", expires=date(2030, 5, 1), annual_fee=100)
    permit.faces.set([make_face() for _ in range(3)])
    notices.renew_permit(permit)
    assert (permit.expires, trial_balance()[Account.OTHER_COSTS]) == (date(2031, 5, 1), 100)


def test_rows_with_one_code_are_one_lease_paid_through_the_day_of_moving_in():
    install(go_live=date(2026, 6, 1))
    make_face(code="A"), make_face(code="B")
    rows = "L1,Acme Land,A,2026-01-01,,12000,12.5%,greater of\nl1,ACME LAND,b,2026-01-01,,12000,12.5%,greater"
    assert counts(load("leases", LEASES + rows)) == (2, 0, 0, 0)
    lease = Lease.objects.get()
    assert (lease.faces.count(), str(lease.share), lease.paid_through) == (2, "12.500", date(2026, 6, 1))
    assert counts(load("leases", exported_text("leases"))) == (0, 0, 2, 0)
    assert counts(load("leases", LEASES + rows.replace("12000", "13000"))) == (0, 2, 0, 0)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("L1,Acme,A,2026-01-01,,12000,20,", "rule must be sum or greater"),
        ("L1,Acme,A,2026-01-01,2025-01-01,12000,,", "cannot end before"),
        ("L1,Acme,A,2026-01-01,,12000,,\nL1,Acme,B,2026-01-01,,6000,,", "repeat its whole terms"),
    ],
)
def test_a_lease_that_makes_no_sense_is_refused_whole(rows, cause):
    make_face(code="A"), make_face(code="B")
    with pytest.raises(BadRows, match=cause):
        load("leases", LEASES + rows)
    load("leases", LEASES + rows + "\nL2,Bolt,A,2026-01-01,,1,,", skip_bad_rows=True)
    assert [str(each) for each in Landlord.objects.all()] == ["Bolt"]


def test_rent_by_the_month_and_percents_as_fractions_are_not_misread():
    make_face(code="A")
    table = "lease,landlord,face,start,{},share,rule\nL1,Acme,A,2026-01-01,1000,0.2,sum"
    assert asked("leases", table.format("Rent")) == ["answer.rent_period", "answer.share"]
    load("leases", table.format("Monthly rent"), answers={"share": "fraction"})
    assert Lease.objects.values_list("annual_rent", "share").get() == (12_000, 20)


def test_permits_go_out_as_they_came_in():
    make_face(code="A")
    load("permits", "Permit No,Panel,Issuer,Expiry,Fee\nP1,A,State,2030-01-31,75")
    assert [*exported("permits")[0].values()] == ["P1", "A", "State", "2030-01-31", "75.00"]


def test_costs_count_once_and_the_ledger_follows_their_corrections():
    make_face(code="A")
    rows = "face,date,amount,reference\nA,2026-03-01,10,\nA,2026-03-01,10,\nA,2026-03-01,50,R1"
    assert counts(load("costs", rows)) == (3, 0, 0, 0)
    assert counts(load("costs", rows.replace("50", "55"))) == (0, 1, 2, 0)
    assert trial_balance() == {Account.OPENING_BALANCES: -75, Account.OTHER_COSTS: 75}
    Cost.objects.filter(reference="").delete()
    assert trial_balance()[Account.OTHER_COSTS] == 55


def test_a_lease_is_added_with_its_scan(owner_client):
    form = {
        "code": "L1",
        "landlord": Landlord.objects.create(name="Acme").pk,
        "faces": [make_face().pk],
        "start": day(-400),
        "banned_categories": "Alcohol; Tobacco",
        **dict.fromkeys(["annual_rent", "yearly_rise", "share"], 0),
    }

    def add(content, **more):
        scan = SimpleUploadedFile("Signed.pdf", content)
        return owner_client.post("/admin/ooh_market/lease/add/", form | more | {"new_scan": scan})

    refused = add(b"<script>").text
    assert "is not a PDF" in refused and "Say how far its rent is paid" in refused
    assert add(b"%PDF-1.7 %%EOF", paid_through=day(-1)).status_code == 302
    lease = Lease.objects.get()
    scan = owner_client.get(f"/admin/scans/{lease.scans.get().pk}/")
    assert (lease.banned_categories, scan["Content-Disposition"]) == (
        ["Alcohol", "Tobacco"],
        'attachment; filename="Signed.pdf"',
    )
