"""The billing run and pacing of an operator with more lines than a page works out."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from billboards.delivery.postings import record_posting
from ooh_market.billing import invoicing, previews, run_page
from ooh_market.billing.corrections import cancel_invoice
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.models import Invoice, StoredPreview
from ooh_market.contracts.negotiation import agree_price
from ooh_market.fulfilment import admin as fulfilment_pages
from ooh_market.fulfilment import tallies
from tests.billboards.delivery.helpers import play, poster_line, screen_line
from tests.factories import day
from tests.support import run_job, run_queued_jobs
from waypost.jobs.models import Job

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _two_are_many(monkeypatch):
    monkeypatch.setattr(previews, "FEW", 2)
    monkeypatch.setattr(tallies, "CONTRACTS_AT_ONCE", 2)
    monkeypatch.setattr(invoicing, "CONTRACTS_A_TRANSACTION", 2)
    monkeypatch.setattr(run_page, "PAGE_SIZE", 2)
    monkeypatch.setattr(run_page, "ISSUED_AT_ONCE", 2)
    monkeypatch.setattr(fulfilment_pages, "PAGE_SIZE", 2)


@pytest.fixture
def run():
    return f"/admin/billing/?through={day(0)}"


def posted(price):
    line = poster_line(-4, -1, price=price)
    record_posting(line.flight, day(-4))
    return line.contract


def test_a_job_totals_the_run_and_every_page_is_issued_but_the_unticked(owner_client, run):
    first, held, *rest = [posted(price) for price in (100, 200, 300, 400, 500)]
    for _ in range(2):
        assert "Working out" in owner_client.get(run).text
    assert Job.objects.filter(kind="preview_billing").count() == 1
    run_queued_jobs()
    page = owner_client.get(run)
    assert "5 contracts, $1,500.00 before tax" in page.text
    assert [draft.net for draft in page.context["drafts"]] == [100, 200]
    assert "1 contract, $400.00" in owner_client.get(f"{run}&q={rest[1].reference}").text

    owner_client.post(run, {"all": "", "shown": [first.pk, held.pk], "contract": first.pk})
    run_queued_jobs()
    issued = Invoice.objects.order_by("pk").values_list("sequence", "net")
    assert list(issued) == [(1, 100), (2, 300), (3, 400), (4, 500)]
    assert "Working out" in owner_client.get(run).text
    run_queued_jobs()
    assert "1 contract, $200.00" in owner_client.get(run).text


def test_a_stored_run_follows_invoices_at_once_and_other_changes_when_it_is_old(owner_client, run):
    first, second, _ = [posted(price) for price in (100, 200, 300)]
    invoice = issue_invoice(first, day(0))
    previews.store_preview(day(0))
    agree_price(second.lines.get(), Decimal(250), by=None)
    page = owner_client.get(run)
    assert "$500.00 before tax" in page.text
    assert "are as of" in page.text
    assert [draft.net for draft in page.context["drafts"]] == [250, 300]
    assert not Job.objects.filter(kind="preview_billing").exists()

    StoredPreview.objects.update(as_of=F("as_of") - timedelta(hours=1))
    assert "newer list" in owner_client.get(run).text
    run_queued_jobs()
    cancel_invoice(invoice, "Wrong address")
    issue_invoice(second, day(0))
    assert "2 contracts, $400.00 before tax" in owner_client.get(run).text


def test_a_run_that_failed_says_so_and_waits_to_be_asked_again(owner_client, run):
    posted(100), posted(200), posted(300)
    owner_client.get(run)
    jobs = Job.objects.filter(kind="preview_billing")
    jobs.update(status=Job.Status.FAILED, finished_at=F("created_at"))
    assert "did not finish" in owner_client.get(run).text
    assert jobs.count() == 1
    assert "Working out" in owner_client.post(run, {"again": ""}, follow=True).text


def test_the_hourly_check_ranks_every_page_and_the_rows_are_current(owner_client):
    lines = {plays: screen_line(-1, 8) for plays in (60, 30, 58, 10)}
    for plays, (line, creative) in lines.items():
        play(line, creative, -1, plays)
    assert run_job("check_delivery").result["behind"] == 2

    def played(**query):
        return [pace.delivered for _, pace, *_ in owner_client.get("/admin/pacing/", query).context["rows"]]

    assert (played(), played(page=2), played(q=lines[58][0].face.code)) == ([10, 30], [58, 60], [58])
    play(*lines[10], -1, 40)
    assert played() == [30, 40]
    home = owner_client.get("/admin/")
    assert {each.chore.title: each.count for each in home.context["waiting"]}["Under-delivering"] == 2
    assert "As of" in home.text
