from decimal import Decimal

import pytest

from billboards.crews.models import Outage
from billboards.delivery.postings import record_posting
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.outages.credits import draft_credits, give, waive
from ooh_market.outages.models import OutageCredit
from tests.factories import day, make_contract, make_face, make_screen
from waypost.errors import Conflict, Refusal
from waypost.ledger.models import Account, Leg

pytestmark = pytest.mark.django_db


@pytest.fixture
def line():
    """100 a day, of which an agency keeps 15."""
    terms = {"commission_percent": 15, "tax_percent": 10}
    line = make_contract(make_face(), day(-20), day(7), price=2800, contract=terms).lines.get()
    record_posting(line.flight, day(-20))
    return line


def out(face, first, last, percent=25):
    outage = Outage.objects.create(
        face=face, what="Lights out", first=day(first), last=day(last), percent=percent
    )
    draft_credits()
    return outage


def drafts():
    return sorted(OutageCredit.objects.filter(status="draft").values_list("amount", flat=True))


def test_an_outage_is_credited_once_against_its_face_after_the_invoice(line, owner_client):
    outage = out(line.face, -25, -17)
    credit = OutageCredit.objects.get()
    assert credit.amount == 4 * Decimal("21.25")
    with pytest.raises(Refusal, match="after the next billing run"):
        give(credit, by=None)
    issue_invoice(line.contract, day(0))
    address = f"/admin/ooh_market/outagecredit/{credit.pk}/change/"
    owner_client.post(
        address, {"step": "give", "version": owner_client.get(address).context["record"].amount}
    )
    with pytest.raises(Conflict):
        give(credit, by=None)
    assert OutageCredit.objects.get().credit_note.total == Decimal("-93.50")
    assert Leg.objects.filter(account=Account.REVENUE_CREDITED, face=line.face).total() == 85
    outage.last = day(-16)
    outage.save()
    draft_credits()
    assert drafts() == [Decimal("21.25")]
    waive(OutageCredit.objects.get(status="draft"))
    draft_credits()
    assert drafts() == []


def test_outages_that_overlap_give_back_no_more_than_the_day_cost(line):
    out(line.face, -3, -3, 60), out(line.face, -3, -3, 100)
    assert drafts() == [34, 51]


def test_plays_that_a_dark_screen_missed_are_not_credited_twice():
    screen = make_screen()
    make_contract(screen, day(-20), day(7), price=2800)
    out(screen, -5, -1, 100)
    assert drafts() == []
