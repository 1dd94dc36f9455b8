"""A signature books exactly what was sent, and keeps the very PDF."""

from datetime import timedelta
from decimal import Decimal
from hashlib import sha256

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Rep
from ooh_market.contracts import changes, holds, negotiation, parties, plans, proposals
from ooh_market.contracts.models import Contract, Terms
from ooh_market.orders import signing
from ooh_market.orders.models import Proposal, SignedOrder
from ooh_market.orders.reps import sales_by_rep
from tests.console.test_today import waiting
from tests.factories import day, make_advertiser, make_contract, make_face, make_user
from tests.ooh_market.shopping import booked, claimed_days, plan_for, run_out, take
from waypost.core.models import Mail

pytestmark = pytest.mark.django_db
SIGNATURE = {"signer": "The buyer", "email": "buyer@example.com", "po": "PO-7", "agrees": "on"}


@pytest.fixture
def plan(owner):
    Terms.objects.create(name="Usual", is_default=True, wording="No <b>refunds</b> for fog.")
    plan = plan_for(make_face(rate=700), 10, 37)
    plan.link = signing.send(plan, by=owner)
    return plan


def answer(client, plan, choice, revision=1, **fields):
    sent = {f"{choice}-{name}": value for name, value in {"revision": revision, **fields}.items()}
    page = client.post(plan.link, sent | {"answer": choice}, follow=True)
    plan.refresh_from_db()
    return page.text


@pytest.mark.parametrize("role", ["sales", "read_only", "traffic"])
def test_only_staff_who_may_book_see_the_link_that_signs(client, plan, role):
    plan.refresh_from_db()
    client.force_login(make_user(role=role))
    assert (plan.share_token in client.get(f"/admin/deals/{plan.pk}/").text) == (role == "sales")


def test_signing_books_it_and_keeps_the_pdf_that_was_read(client, owner_client, plan):
    assert "No &lt;b&gt;refunds" in client.get(plan.link).text
    read = client.get(f"{plan.link[:-1]}.pdf").getvalue()
    Face.objects.update(name="Renamed since")
    assert "It is booked" in answer(client, plan, "accept", **SIGNATURE)
    assert "not an open proposal" in answer(client, plan, "accept", **SIGNATURE)
    order = SignedOrder.objects.get()
    assert (plan.status, plan.po, order.signer, order.address) == ("booked", "PO-7", "The buyer", "127.0.0.1")
    assert order.sha256 == sha256(read).hexdigest()
    assert order.sha256 in Mail.objects.to("buyer@example.com").get().body
    changes.extend(plan, day(44), by=None)
    assert client.get(f"{plan.link[:-1]}.pdf").getvalue() == read
    assert owner_client.get(f"/admin/proposals/signed/{order.pk}/").getvalue() == read
    assert order.sha256 in owner_client.get(f"/admin/deals/{plan.pk}/").text


@pytest.mark.parametrize(
    ("since", "cause"),
    [
        (lambda plan: Face.objects.update(rate=800), "changed since it was sent"),
        (lambda plan: plans.add_faces(plan, [make_face(rate=1)], day(10), day(37)), "changed since"),
        (lambda plan: parties.set_sale_terms(plan, by=None, wording="Other words."), "changed since"),
        (lambda plan: booked(Face.objects.get(), 12, 13), "no longer free"),
        (lambda plan: Face.objects.update(lead_days=20), "20 days’ notice"),
        (lambda plan: signing.mark_lost(plan, "silence", by=None), "not an open proposal"),
    ],
)
def test_a_stale_link_books_nothing(client, plan, since, cause):
    since(plan)
    assert cause in answer(client, plan, "accept", **SIGNATURE)
    assert (plan.is_booked, plan.po, SignedOrder.objects.count()) == (False, "", 0)


def test_a_page_from_before_a_new_version_must_be_read_again(client, owner, plan):
    negotiation.agree_discount(plan, Decimal(10), by=owner)
    signing.send(plan, by=owner)
    page = answer(client, plan, "accept", **SIGNATURE)
    assert ("new version" in page, 'value="The buyer"' in page, plan.is_booked) == (True, True, False)


def test_a_hold_that_ran_out_is_signed_at_its_frozen_price(client, owner, plan):
    holds.hold(plan, by=owner)
    run_out(plan)
    Face.objects.update(rate=900)
    answer(client, plan, "accept", **SIGNATURE)
    assert (plan.status, plan.lines.get().price) == ("booked", 2800)


def test_a_link_that_an_advertiser_made_never_signs(client, owner):
    plan = plan_for(make_face(rate=700), 10, 37)
    plan.link = proposals.share(plan, by=None)
    assert "Accept and sign" not in client.get(plan.link).text
    assert "not an open proposal" in answer(client, plan, "accept", **SIGNATURE)
    assert signing.send(plan, by=owner) != plan.link
    assert client.get(plan.link).status_code == 404


def test_changes_that_are_asked_for_wait_on_today_and_reach_the_rep(client, owner, owner_client, plan):
    rep = Rep.objects.create(name="East desk", user=make_user(role="sales"))
    parties.set_references(plan, "", rep)
    assert "Proposals to follow up" not in waiting(owner)
    answer(client, plan, "change", message="A week later, please")
    assert waiting(owner)["Proposals to follow up"] == 1
    assert "A week later" in Mail.objects.to(rep.user.email).get().body
    assert "A week later" in owner_client.get(f"/admin/deals/{plan.pk}/").text
    take(owner_client, plan, "nextstep", next_step="Call", next_step_on=day(2))
    assert "Proposals to follow up" not in waiting(owner)
    assert "$2,800.00" in owner_client.get("/admin/proposals/", {"rep": rep.pk}).text


def test_a_loss_frees_the_faces_and_keeps_its_reason(client, owner, owner_client, plan):
    holds.hold(plan, by=owner)
    answer(client, plan, "decline", reason="price", note="Too dear")
    assert (plan.status, claimed_days(Face.objects.get())) == ("declined", [])
    assert "Too dear" in owner_client.get("/admin/proposals/?show=lost").text
    holds.release(plan, by=owner)
    signing.send(plan, by=owner)
    assert Proposal.objects.open().count() == 1
    take(owner_client, plan, "lose", reason="competitor", note="They haggle")
    assert not plan.events.filter(text__contains="haggle").exists()
    assert Proposal.objects.lost().get().loss_reason == "competitor"


def test_staff_attach_an_order_that_was_signed_on_paper(owner_client, plan):
    def attach(content):
        return take(
            owner_client, plan, "attach", signer="The buyer", file=SimpleUploadedFile("a.pdf", content)
        )

    assert "A signed order is a PDF" in attach(b"<html>").text
    attach(b"%PDF-1.4 signed")
    order = SignedOrder.objects.get(contract__status="booked", is_attached=True)
    assert order.sha256 == sha256(b"%PDF-1.4 signed").hexdigest()


def test_a_rep_earns_on_the_net_media_that_runs(owner_client):
    rep = Rep.objects.create(name="East desk", commission_percent=5)
    agency = make_advertiser(is_agency=True, commission_percent=15)
    contract = booked(make_face(rate=700, production_charge=99), 10, 37, make_advertiser(rep=rep))
    parties.set_agency(contract, agency, by=None)
    booked(make_face(rate=70), 10, None)
    plan_for(make_face(rate=700), 10, 37, contract.advertiser)
    rows = [each.row()[:6] for each in sales_by_rep(day(0), day(10) + timedelta(13))]
    assert rows == [("East desk", 1, 1400, 210, 1190, Decimal("59.50")), ("No rep", 1, 140, 0, 140, 0)]
    assert "$119.00" in owner_client.get("/admin/proposals/reps/", {"first": day(0), "last": day(99)}).text


def test_a_new_rate_leaves_a_reps_past_commission(owner_client):
    rep = Rep.objects.create(name="East desk")
    Contract.objects.filter(pk=make_contract(make_face(), day(-10), day(9), price=2000).pk).update(rep=rep)
    for rate in (5, 7, 10):
        rep.commission_percent = rate
        rep.save()
    spans = (-10, -6), (-10, -1), (0, 9), (-10, 9)
    assert [sales_by_rep(day(first), day(last))[0].rep_commission for first, last in spans] == [
        25,
        50,
        100,
        150,
    ]
    assert (
        "5%, then 10%" in owner_client.get("/admin/proposals/reps/", {"first": day(-9), "last": day(9)}).text
    )
    assert str(day(-1)) in owner_client.get(f"/admin/ooh_market/rep/{rep.pk}/change/").text
