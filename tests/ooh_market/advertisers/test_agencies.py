"""Contacts get the mail that concerns them, and an agency buys for its own clients only."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import resolve

from ooh_market.advertisers import review
from ooh_market.advertisers.models import Advertiser, Contact, Purpose
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.contracts import holds, negotiation, parties, plans
from ooh_market.contracts.history import record
from ooh_market.contracts.models import BillingTerms, Contract, Terms
from ooh_market.contracts.summaries import summarise
from ooh_market.waiting import offers
from ooh_market.waiting.models import Wait
from tests.factories import day, make_advertiser, make_face, make_user
from tests.ooh_market.shopping import booked, dates, plan_for, shopper, take
from waypost.core.models import Installation, Mail
from waypost.errors import Conflict
from waypost.ledger import journals, months
from waypost.ledger.models import Account, Leg
from waypost.ledger.posting import Transfer, post

pytestmark = pytest.mark.django_db


@pytest.fixture
def agency():
    return make_advertiser(name="Northside Media", is_agency=True, commission_percent=15, payment_days=60)


def through(agency, client=None):
    client = Advertiser.objects.get(pk=client.pk) if client else make_advertiser(agency=agency)
    client.bought_through = agency
    return client


def test_commission_comes_off_discounted_media_and_never_off_production(agency):
    Installation(tax_percent=Decimal("8.625")).save()
    plan = plan_for(make_face(rate=2500, production_charge=800), 10, 37, through(agency))
    negotiation.agree_discount(plan, Decimal(10), by=None)
    totals = summarise(plan).totals
    assert (totals.media, totals.net_media, totals.total) == (9000, 7650, Decimal("9178.81"))
    assert sum(amount for _, amount in totals.breakdown) == totals.total


def test_a_plan_keeps_the_terms_that_it_was_started_with(agency):
    terms = Terms.objects.create(name="Usual", is_default=True, payment_days=14, notice_days=30)
    direct, bought = plans.start_plan(make_advertiser()), plans.start_plan(through(agency))
    Terms.objects.filter(pk=terms.pk).update(notice_days=90)
    direct.refresh_from_db()
    assert (direct.days_to_pay, direct.notice_days, direct.payer) == (14, 30, direct.advertiser)
    assert (bought.days_to_pay, bought.commission_percent, bought.payer) == (60, 15, agency)


def test_each_contact_gets_the_mail_that_concerns_them(agency):
    client = through(agency)
    for owner in (agency, client):
        for purpose in Purpose:
            flags = {f"is_{each}": each == purpose for each in Purpose}
            Contact.objects.create(advertiser=owner, email=f"{purpose}@{owner.is_agency}.example", **flags)
    contract = booked(make_face(rate=700), 10, 37, client)
    assert [mail.recipient for mail in Mail.objects.all()] == ["buyer@true.example"]
    assert contract.addresses(Purpose.ARTWORK) == ["artwork@true.example", "artwork@false.example"]
    assert contract.addresses(Purpose.ACCOUNTS) == ["accounts@true.example"]
    parties.set_agency(contract, agency, billed_to="advertiser", by=None)
    assert contract.addresses(Purpose.ACCOUNTS) == ["accounts@false.example"]
    assert list(Contract.objects.paid_by(client)) == [contract]
    client.contacts.filter(is_accounts=True).delete()
    assert contract.addresses(Purpose.ACCOUNTS) == ["buyer@false.example"]


def test_an_agency_books_for_the_client_whose_page_it_was_on(agency):
    one, other, buyer = make_advertiser(agency=agency), make_advertiser(agency=agency), shopper(agency)
    face, stranger = make_face(rate=700), make_advertiser()
    book = f"/advertise/faces/{face.pk}/book/"
    assert buyer.get("/advertise/faces/").url == "/advertise/clients/"
    assert buyer.post(f"/advertise/clients/{stranger.pk}/").status_code == 404
    assert buyer.post(book, dates(10, 37) | {"client": stranger.pk}).url == "/advertise/clients/"
    assert f"buying for <strong>{other}" in buyer.post(f"/advertise/clients/{other.pk}/", follow=True).text
    buyer.post(book, dates(10, 37) | {"client": one.pk, "price_seen": 2800})
    contract = Contract.objects.get()
    assert (contract.advertiser, contract.agency, contract.commission_percent) == (one, agency, 15)


def test_an_agency_sees_only_what_it_bought_and_its_client_only_what_is_booked(agency):
    client, rival = make_advertiser(agency=agency), make_advertiser(is_agency=True)
    contracts = {
        "direct": booked(make_face(rate=700), 10, 37, client),
        "rival's": booked(make_face(rate=700), 10, 37, through(rival, client)),
        "booked": booked(make_face(rate=700), 10, 37, through(agency, client)),
        "plan": plan_for(make_face(rate=700), 10, 37, through(agency, client)),
    }
    for login, seen in (
        (shopper(agency), {"booked", "plan"}),
        (shopper(client), {"direct", "rival's", "booked"}),
    ):
        listed = login.get("/advertise/contracts/").text
        assert {name for name, each in contracts.items() if each.reference in listed} == seen
        for name, each in contracts.items():
            for page in ("", "artwork/", "delivery/"):
                found = login.get(each.get_absolute_url() + page).status_code != 404
                assert found == (name in seen) or (name, page) == ("plan", "delivery/")
    assert login.post(f"{contracts['booked'].get_absolute_url()}change/", {"message": "x"}).status_code == 404


def test_an_agency_and_its_client_have_separate_plans(agency):
    client, buyer = make_advertiser(agency=agency), shopper(agency)
    buyer.post(f"/advertise/clients/{client.pk}/")
    for login in (shopper(client), buyer):
        login.post(f"/advertise/faces/{make_face(rate=700).pk}/add/", dates(10, 37))
    assert [(each.agency, each.lines.count()) for each in client.contracts.all()] == [(agency, 1), (None, 1)]


def test_less_commission_needs_a_new_request(agency, owner_client):
    plan = plan_for(make_face(rate=700), 10, 37, through(agency))
    holds.request_booking(plan, by=make_user(agency))
    take(owner_client, plan, "agency", agency=agency.pk, commission=10, billed_to="agency")
    with pytest.raises(Conflict, match="have not agreed"):
        holds.accept(plan, by=None)
    assert plan.commission_percent == 10


def test_merging_agencies_keeps_clients_contracts_and_contacts(agency):
    twin = make_advertiser(is_agency=True)
    Contact.objects.create(advertiser=twin, email="buyer@example.com")
    contract = booked(make_face(rate=700), 10, 37, through(twin))
    review.merge(twin, agency)
    contract = Contract.objects.get(pk=contract.pk, lines__start=day(10))
    assert (contract.agency, contract.advertiser.agency, agency.contacts.count()) == (agency, agency, 1)


def test_recommendations_tell_an_agency_nothing_of_what_its_client_bought_direct(agency):
    client, buyer = make_advertiser(agency=agency), shopper(agency)
    booked(make_face(rate=700), -60, -33, through(agency, client))
    buyer.post(f"/advertise/clients/{client.pk}/")
    assert len(buyer.get("/advertise/").context["book_again"]) == 1
    booked(make_face(rate=700), -60, -33, client)
    page = buyer.get("/advertise/")
    assert (page.context["book_again"], len(page.context["new_for_you"])) == ([], 2)
    assert "You booked" not in page.text
    assert len(shopper(client).get("/advertise/").context["book_again"]) == 2


def test_an_agency_keeps_only_its_invoices_when_a_client_leaves(agency):
    client, buyer = through(agency), shopper(agency)
    plan, held = (plan_for(make_face(rate=700), 10, 37, client) for _ in range(2))
    holds.hold(held, by=None)
    contract = booked(make_face(rate=700), 10, 37, client)
    Contract.objects.update(billing="advance", cycle="once")
    BillingTerms(days_ahead=10).save()
    invoice = issue_invoice(Contract.objects.get(pk=contract.pk), day(0))
    Wait.objects.create(
        advertiser=client, agency=agency, face=make_face(rate=700), start=day(10), end=day(37)
    )
    steps = [
        (plan, "hold/"),
        (held, "renew-hold/"),
        (contract, "renew/"),
        (held, "release/"),
        (contract, "change/"),
    ]
    steps = [each.get_absolute_url() + step for each, step in steps]
    assert all(resolve(step) for step in steps) and offers.ready()

    Advertiser.objects.filter(pk=client.pk).update(agency=None)
    assert {buyer.post(step, {"message": "More"}).status_code for step in steps} == {404}
    assert buyer.get(contract.get_absolute_url()).status_code == 404
    assert not offers.ready()
    listed = buyer.get("/advertise/invoices/").text
    assert invoice.number in listed and f'"{contract.get_absolute_url()}' not in listed
    assert buyer.get(invoice.pay_link).status_code == 200


def test_a_former_agency_is_mailed_only_its_invoices(agency):
    client = through(agency)
    for owner, address in ((agency, "agency@example.com"), (client, "client@example.com")):
        Contact.objects.create(advertiser=owner, email=address, is_buyer=True)
    contract, plan = booked(make_face(rate=700), 10, 37, client), plan_for(make_face(), 10, 37, client)
    client.agency = None
    client.save()
    contract, plan = (Contract.objects.get(pk=each.pk) for each in (contract, plan))
    Mail.objects.all().delete()
    record(contract, "Extended", by=make_user(role="sales"))
    assert [mail.recipient for mail in Mail.objects.all()] == contract.addresses(Purpose.ARTWORK)
    assert (contract.addresses(Purpose.BUYER), plan.addresses(Purpose.BUYER)) == (["client@example.com"], [])
    assert contract.addresses(Purpose.ACCOUNTS) == ["agency@example.com"]
    once_more = plan_for(make_face(), 10, 37, Advertiser.objects.get(pk=client.pk))
    parties.set_agency(once_more, agency, by=None)
    assert once_more.addresses(Purpose.BUYER) == ["agency@example.com"]


def test_a_merge_moves_no_figure_of_a_closed_month():
    duplicate, kept, last = make_advertiser(), make_advertiser(), day(0).replace(day=1) - timedelta(days=1)
    post(
        kept, "Sale", last, [Transfer(Account.RECEIVABLE, Account.OTHER_REVENUE, Decimal(9))], party=duplicate
    )
    months.close_month(last.replace(day=1))

    def closed():
        legs = Leg.objects.values_list("pk", "entry", "day", "account", "amount", "face_id")
        return list(legs), months.read_month(last.replace(day=1)), list(journals.xero_rows(None, last))

    before = closed()
    review.merge(duplicate, kept)
    assert closed() == before and set(Leg.objects.values_list("party__record_id", flat=True)) == {kept.pk}
