import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from billboards.occupancy.models import Reservation
from ooh_market.contracts import holds
from ooh_market.contracts.models import Contract
from tests.factories import day, make_advertiser, make_face, make_screen, make_user
from tests.ooh_market.shopping import booked, claimed_days, plan_for, press, take, told

pytestmark = pytest.mark.django_db


def staff(role):
    client = Client()
    client.force_login(make_user(role=role))
    return client


def test_sales_take_a_client_from_plan_to_contract_and_change_it():
    sales, face = staff("sales"), make_face(code="12B", rate=700, lead_days=7)
    sales.post("/admin/ooh_market/contract/add/", {"advertiser": make_advertiser().pk, "name": "Spring"})
    contract, terms = Contract.objects.get(), {"codes": "12b ", "first": day(1), "last": day(7), "slots": 1}
    assert "7 days’ notice" in take(sales, contract, "addfaces", **terms).text
    for step, fields in [
        ("addfaces", terms | {"waive_rules": "on"}),
        ("discount", {"discount_percent": 10}),
        ("hold", {"waive_rules": "on"}),
        ("share", {"to": "buyer@example.com"}),
        ("accept", {}),
        ("extend", {"last": day(21)}),
        ("endearly", {"last": day(14)}),
        ("terms", {"name": "Spring", "make_good_percent": 80, "billed_through": day(-1)}),
    ]:
        assert take(sales, contract, step, **fields).status_code == 302, step
        assert sales.get(f"/admin/deals/{contract.pk}/").status_code == 200
    contract.refresh_from_db()
    assert (contract.status, contract.billed_through, contract.lines.get().price) == ("booked", day(-1), 1260)
    assert claimed_days(face) == list(range(1, 15))
    assert sales.get(f"/admin/deals/{contract.pk}.pdf").getvalue().startswith(b"%PDF")
    assert take(sales, contract, "renew").url == f"/admin/deals/{contract.renewals.get().pk}/"


def test_other_roles_look_but_take_no_step():
    contract, finance = booked(make_face(rate=1), 1, 7), staff("finance")
    assert "What next" not in finance.get(f"/admin/deals/{contract.pk}/").text
    assert finance.post(f"/admin/deals/{contract.pk}/", {"step": "cancel"}).status_code == 403


def test_accepting_in_bulk_keeps_the_rules(owner_client):
    requests = [plan_for(make_face(rate=rate), 1, 7) for rate in (700, None)]
    for each in requests:
        holds.request_booking(each, by=None)
    chosen = {"action": "accept_requests", "_selected_action": [each.pk for each in requests]}
    shown = owner_client.post("/admin/ooh_market/contract/?waiting=requested", chosen)
    assert "Set a price" in told(press(owner_client, shown, "Accept these requests"))
    assert list(Contract.objects.order_by("pk").values_list("status", flat=True)) == ["booked", "hold"]


def test_maintenance_blocks_only_what_is_unsold_and_can_be_lifted():
    traffic, screen = staff("traffic"), make_screen(rate=1)
    sold, block = booked(screen, 1, 3), {"face": screen.pk, "last": day(6), "reason": "new panel"}
    assert sold.reference in traffic.post("/admin/maintenance/", block | {"first": day(3)}).text
    traffic.post("/admin/maintenance/", block | {"first": day(4)})
    assert claimed_days(screen) == [1, 2, 3, 4, 5, 6]
    assert "new panel" in traffic.get("/admin/occupancy/").text
    for reservation in Reservation.objects.all():
        traffic.post(f"/admin/maintenance/{reservation.pk}/lift/")
    assert claimed_days(screen) == [1, 2, 3]


def test_the_board_shows_the_share_of_each_week_that_is_taken(owner_client):
    monday = 7 - day(0).weekday()
    booked(make_screen(rate=1), monday, monday + 6, slots=3)
    [(_, cells)] = owner_client.get("/admin/occupancy/").context["rows"]
    assert [(cell.percent, cell.kind) for cell in cells[:3]] == [(0, ""), (50, "contract"), (0, "")]


def test_lists_take_no_more_queries_as_they_grow(owner_client):
    lists = [f"ooh_market/{name}" for name in ("contract", "contractline", "advertiser")]

    def queries():
        booked(make_face(rate=1), 1, 7)
        with CaptureQueriesContext(connection) as seen:
            for address in [*lists, "billboards/flight", "billboards/reservation", "occupancy"]:
                assert owner_client.get(f"/admin/{address}/").status_code == 200
        return sum("core_installation" not in query["sql"] for query in seen)

    assert queries() >= queries()


def test_a_day_at_the_end_of_the_calendar_is_refused_before_it_can_overflow():
    sales, contract = staff("sales"), booked(make_screen(rate=1), -3, 7)
    refused = take(sales, contract, "terms", make_good_percent=90, billed_through="9999-12-31")
    assert sales.get("/admin/billing/", {"through": day(0)}).status_code == 200
    assert "Give a day in the years 1970 to 2199." in refused.text
