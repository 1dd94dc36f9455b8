"""Revenue, statements and invoices."""

from datetime import timedelta
from decimal import Decimal
from io import BytesIO

import pytest
from django.core.management import call_command
from pypdf import PdfReader

from ooh_market.accounting.bookkeeping import items
from ooh_market.advertisers.review import merge
from ooh_market.billing.corrections import cancel_invoice, issue_credit_note
from ooh_market.billing.models import Invoice
from ooh_market.billing.payments import record_payment
from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import BidCreative, Buyer, BuyerStatement, Deal
from ooh_market.programmatic.rounds import hold_round
from ooh_market.programmatic.settling import KEPT_FOR, send_notices, settle
from ooh_market.programmatic.statements import invoice_statement
from tests.factories import day, make_advertiser, make_user
from tests.ooh_market.programmatic.bidders import START, fetch, get_approved, make_buyer, play, screen, wins
from tests.ooh_market.sites.leasing import make_lease
from tests.support import race
from waypost.api.models import SCOPES, ApiKey
from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import balance
from waypost.ledger.models import Account, Leg
from waypost.ledger.months import close_month

NEXT_MONTH = START + timedelta(days=32)


@pytest.fixture
def faces(bidder, clock):
    """Each has won 15 spots at $0.133906."""
    faces = [screen() for _ in range(3)]
    make_buyer(bidder)
    get_approved("Food")
    hold_round(START)
    clock(START + 2 * ROUND)
    return faces


def played(won):
    play(*won)
    settle(KEPT_FOR)
    return BuyerStatement.objects.with_invoiced().get()


def test_the_months_sum_is_rounded_and_not_each_play_and_reaches_faces_and_landlords(faces):
    lease = make_lease(faces[:1], day(-5), annual_rent=0, share=50, rule="sum")
    assert played(wins()[:1]).earned == Decimal("0.133906")
    assert played(wins()).amount == Decimal("6.03")  # where 45 plays at 0.13 make 5.85
    post_accrued()
    revenue = Leg.objects.filter(account=Account.MEDIA_REVENUE, day=START.date())
    assert [-revenue.filter(face=face).total() for face in faces] == [Decimal("2.01")] * 3
    assert Leg.objects.of_source(lease).filter(account=Account.RENT).total() == Decimal("1.01")


def test_a_month_is_invoiced_once_and_late_plays_apart(faces, clock):
    statement = played(wins()[:-2])
    with pytest.raises(Refusal, match="not over"):
        invoice_statement(statement)
    clock(NEXT_MONTH)
    first = invoice_statement(statement)
    with pytest.raises(Refusal, match="nothing left"):
        invoice_statement(statement)
    issue_credit_note(first, Decimal(1), "Goodwill")
    assert not BuyerStatement.objects.to_invoice().exists()
    late = invoice_statement(played(wins()[-2:]))
    assert (first.net, late.net) == (Decimal("5.76"), Decimal("0.27"))
    assert [line.counted for line in late.lines.all()] == ["1 play"] * 2
    assert (balance(Account.UNBILLED_REVENUE), balance(Account.RECEIVABLE)) == (0, Decimal("5.03"))
    assert Leg.objects.filter(account=Account.REVENUE_CREDITED).values("face").distinct().count() == 3
    assert {each.account for each in items(None, None)} == {
        Account.UNBILLED_REVENUE,
        Account.REVENUE_CREDITED,
    }


def test_the_bill_command_issues_a_month_that_is_over_with_tax_and_its_late_plays_after_the_close(
    faces, clock
):
    installation = Installation.current()
    installation.tax_percent = 20
    installation.save()
    last_day = played(wins()[:1]).last_day
    play(*wins()[:30])  # which no worker has seen
    clock(NEXT_MONTH)

    def bill(through):
        call_command("bill", "--through", str(through))
        return [(each.net, each.tax) for each in Invoice.objects.order_by("pk")]

    assert bill(last_day - timedelta(days=1)) == []
    assert bill(last_day) == bill(last_day) == [(Decimal("4.02"), Decimal("0.80"))]
    close_month(last_day.replace(day=1))
    play(*wins()[30:])
    assert bill(last_day)[1:] == [(Decimal("2.01"), Decimal("0.40"))]
    revenue = Leg.objects.filter(account=Account.MEDIA_REVENUE)
    assert (revenue.filter(day__lte=last_day).total(), revenue.total()) == (
        Decimal("-4.02"),
        Decimal("-6.03"),
    )
    assert balance(Account.UNBILLED_REVENUE) == 0


def test_the_billing_run_lists_a_statement_and_issues_it_unless_it_is_unticked(faces, clock, client):
    key = f"statement-{played(wins()).pk}"
    clock(NEXT_MONTH)
    client.force_login(make_user(role="finance"))
    page = "/admin/billing/?through=today"
    assert "1 statement, $6.03 before tax" in client.get(page).text
    assert key not in client.get(f"{page}&q=nobody").text
    for form, invoices in [({"all": "", "shown": key}, 0), ({"contract": key}, 1), ({"all": ""}, 1)]:
        client.post(page, form)
        assert Invoice.objects.count() == invoices


def test_a_cancelled_invoice_is_billed_again_and_its_payment_moves(faces, clock):
    statement = played(wins())
    clock(NEXT_MONTH)
    first = invoice_statement(statement)
    record_payment(first, first.total, NEXT_MONTH.date())
    cancel_invoice(first, "Wrong address")
    assert (BuyerStatement.objects.to_invoice().count(), balance(Account.MEDIA_REVENUE)) == (1, -first.net)
    again = Invoice.objects.with_balance().get(pk=invoice_statement(statement).pk)
    assert (again.net, again.state, balance(Account.RECEIVABLE)) == (first.net, "paid", 0)


def test_a_merge_moves_the_buyer_and_its_balance(faces):
    statement, into = played(wins()[:9]), make_advertiser()
    post_accrued()
    merge(statement.buyer.payer, into)
    played(wins())
    post_accrued()
    assert (Buyer.objects.get().payer, balance(Account.UNBILLED_REVENUE, party=into)) == (
        into,
        Decimal("6.03"),
    )


def test_unbilled_plays_count_against_the_credit_limit(faces):
    payer = played(wins()[:30]).buyer.payer
    post_accrued()
    played(wins())
    for number, (limit, asked) in enumerate([("6.04", 1), ("6.03", 0)]):
        payer.credit_limit = Decimal(limit)
        payer.save()
        assert len(hold_round(START + (4 + number) * ROUND)) == asked


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_racing_workers_and_staff_bill_and_notify_once(bidder, faces, clock):
    play(*wins())
    assert sum(race([settle] * 3)) == 45
    assert race([send_notices] * 3) == [None] * 3
    clock(NEXT_MONTH)
    statement = BuyerStatement.objects.get()
    race([lambda: invoice_statement(statement)] * 3)
    assert (len(bidder.heard("/bill")), [each.net for each in Invoice.objects.all()]) == (
        45,
        [Decimal("6.03")],
    )


def test_the_buyers_form_keeps_its_secret_and_its_payer(faces, client):
    buyer = played(wins()[:1]).buyer
    page = f"/admin/ooh_market/buyer/{buyer.pk}/change/"
    client.force_login(make_user(role="sales"))
    form = {"name": "B", "payer": buyer.payer_id, "endpoint": buyer.endpoint, "floor": 2, "ceiling": 99}

    def save(**fields):
        return client.post(page, form | fields), Buyer.objects.get()

    assert save(secret="Bearer abc", allowed_hosts="CDN.example.com")[1].allowed_hosts == ["cdn.example.com"]
    assert (save()[1].secret, "Bearer abc" in client.get(page).text) == ("Bearer abc", False)
    assert "One is stored" in client.get(page).text
    assert "It has statements" in save(payer=make_advertiser().pk)[0].text
    assert "is not a host" in save(allowed_hosts="*")[0].text
    assert save(endpoint=f"{buyer.endpoint}/2")[1].secret == ""


def test_the_api_reviews_creatives_makes_deals_and_invoices(bidder, client, clock, owner):
    secret = ApiKey(name="k", scopes=[scope for scope, _ in SCOPES], created_by=owner).issue()
    options = {"headers": {"Authorization": f"Bearer {secret}"}}

    def post(path, **body):
        return client.post(f"/api/v1/{path}/", body, "application/json", **options)

    def get(path):
        return client.get(f"/api/v1/{path}/", **options)

    face, buyer = screen(), make_buyer(bidder, secret="hush")
    hold_round(START - ROUND)
    fetch()
    assert (
        post(f"bid-creatives/{BidCreative.objects.get().pk}/approve", category="Food").json()["standing"]
        == "Approved"
    )
    assert post("deals", buyer=buyer.pk, code="D", cpm="0").status_code == 400
    for cpm in ("4.00", "5.00"):
        assert (
            post("deals", buyer=buyer.pk, code="D", cpm=cpm, is_fixed=True, faces=[face.code]).json()["cpm"]
            == cpm
        )
    bidder.fields = {"dealid": Deal.objects.get().code}
    hold_round(START)
    clock(NEXT_MONTH)
    path = f"buyer-statements/{played(wins()).pk}"
    assert post(f"{path}/invoice").json().items() >= {"earned": "1.065000000", "invoiced": "1.07"}.items()
    assert "$1.07" in PdfReader(BytesIO(get(f"{path}/pdf").getvalue())).pages[0].extract_text()
    counts = {
        name: len(get(name).json()["results"]) for name in ("wins", "auctions", "auction-sales", "bid-floors")
    }
    assert counts == {"wins": 15, "auctions": 2, "auction-sales": 1, "bid-floors": 0}
    assert "hush" not in get("buyers").text
    assert post(f"buyers/{buyer.pk}/pause").json()["is_active"] is False
