"""What is waiting for a person, each item with the page on which it is settled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils import timezone

from billboards.delivery.models import SetAsidePlay
from billboards.delivery.postings import crew_tasks, crew_work
from billboards.inventory.models import Face
from billboards.planning.plans import schedules_with_problems
from billboards.players.health import silent_screens
from etourism.enquiries.models import TripRequest
from ooh_market.advertisers.models import Advertiser
from ooh_market.artwork.deadlines import lines_missing_artwork
from ooh_market.artwork.models import Artwork
from ooh_market.billing.models import Invoice
from ooh_market.billing.previews import credits_owed
from ooh_market.contracts.models import Contract
from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.pace_warnings import checks_behind, last_checked
from waypost.core.models import Installation, Mail
from waypost.core.money import format_money
from waypost.core.sides import is_on
from waypost.files.models import Upload
from waypost.jobs.models import Job
from waypost.jobs.queue import failures_to_look_at

SHOWN = 3


@dataclass(frozen=True)
class Chore:
    title: str
    icon: str
    records: Callable[[], Any]
    item: Callable[[Any], tuple[object, str]]
    """A record's name, and its page."""
    everything: str
    side: str = "billboards"
    """An app on the side that it belongs to, or nothing if it belongs to both."""
    permission: str = "jobs.view_job"
    load: Callable[[Any], Iterable[Any]] = list
    """Makes the few records that are shown into what `item` takes."""
    as_of: Callable[[], datetime | None] | None = None
    """When a job last counted them, where they are not counted on the spot."""


@dataclass(frozen=True)
class Waiting:
    chore: Chore
    count: int
    items: Sequence[tuple[object, str]]


def waiting_for(user: Any) -> list[Waiting]:
    found = []
    for chore in _chores(user):
        if is_on(chore.side) and user.has_perm(chore.permission):
            records = chore.records()
            if count := records.count() if isinstance(records, QuerySet) else len(records):
                found.append(Waiting(chore, count, list(map(chore.item, chore.load(records[:SHOWN])))))
    return found


def _at(name: str, *arguments: int, **query: str) -> str:
    return reverse(f"admin:{name}", args=arguments, query=query or None)


def _contracts(title: str, icon: str, stage: str) -> Chore:
    return Chore(
        title,
        icon,
        lambda: getattr(Contract.objects, stage)().select_related("advertiser"),
        lambda contract: (f"{contract.advertiser}, {contract.reference}", _at("contract_page", contract.pk)),
        _at("ooh_market_contract_changelist", waiting=stage),
    )


def _unfinished_imports() -> QuerySet[Upload]:
    """Previews of the past week that were left, unless a later file of the kind went in."""
    later = Upload.objects.filter(kind=OuterRef("kind"), imported_at__gt=OuterRef("created_at"))
    recent = Upload.objects.filter(imported_at=None, created_at__gt=timezone.now() - timedelta(weeks=1))
    return recent.filter(~Exists(later)).exclude(job__status__in=[Job.Status.QUEUED, Job.Status.RUNNING])


def _chores(user: Any) -> Iterable[Chore]:
    return [
        _contracts("Booking requests", "inbox", "requested"),
        _contracts("Changes asked for", "message-square-more", "asked_to_change"),
        Chore(
            "Trip requests",
            "map",
            lambda: TripRequest.objects.waiting().select_related("trip"),
            lambda request: (f"{request.trip}, for {request.party_size}", _at("trip_request", request.pk)),
            _at("etourism_triprequest_changelist"),
            side="etourism",
        ),
        Chore(
            "Advertisers to approve",
            "user-check",
            lambda: Advertiser.objects.filter(status=Advertiser.Status.PENDING),
            lambda advertiser: (advertiser, _at("advertiser_access", advertiser.pk)),
            _at("ooh_market_advertiser_changelist", status__exact="pending"),
        ),
        Chore(
            "Artwork to approve",
            "image",
            lambda: (
                Artwork.objects.awaiting_approval()
                .select_related("creative", "contract__advertiser")
                .order_by("pk")
            ),
            lambda artwork: (
                f"{artwork.contract.advertiser}: {artwork}",
                _at("contract_artwork", artwork.contract_id),
            ),
            _at("artwork_queue"),
        ),
        _contracts("Holds about to end", "hourglass", "expiring"),
        _contracts("Contracts to renew", "refresh-cw", "to_renew"),
        _contracts("Contracts without a price", "tag", "unpriced"),
        Chore(
            "Missing artwork",
            "image-off",
            lines_missing_artwork,
            lambda line: (
                f"{line.contract.advertiser} on {line.face.code}",
                _at("contract_artwork", line.contract_id),
            ),
            _at("artwork_queue", show="missing"),
        ),
        Chore(
            "Posting due",
            "paint-roller",
            lambda: crew_work(Installation.current().today()),
            lambda task: (
                f"{'Up' if task.goes_up else 'Down'}: {task.face}",
                _at("postings", q=task.face.code),
            ),
            _at("postings"),
            load=crew_tasks,
        ),
        Chore(
            "Silent screens",
            "wifi-off",
            silent_screens,
            lambda face: (face, _at("screen_players", face.pk)),
            _at("screen_health"),
            load=lambda ids: Face.objects.filter(pk__in=ids),
        ),
        Chore(
            "Rules that cannot all hold",
            "calendar-x",
            lambda: schedules_with_problems().select_related("face"),
            lambda schedule: (schedule.face, _at("screen_schedule", schedule.face_id)),
            _at("schedules", problems="1"),
        ),
        Chore(
            "Plays set aside",
            "list-x",
            lambda: SetAsidePlay.objects.select_related("face").order_by("-pk"),
            lambda play: (
                f"{play.face.code}: {play}",
                _at("billboards_setasideplay_changelist", q=play.face.code),
            ),
            _at("billboards_setasideplay_changelist"),
        ),
        Chore(
            "Under-delivering",
            "trending-down",
            checks_behind,
            lambda check: (
                f"{check.line.contract.advertiser} on {check.line.face.code}",
                _at("contract_delivery", check.line.contract_id),
            ),
            _at("pacing"),
            as_of=last_checked,
        ),
        Chore(
            "Make-goods to settle",
            "handshake",
            lambda: MakeGood.objects.filter(status=MakeGood.Status.OPEN).select_related(
                "line__contract__advertiser"
            ),
            lambda make_good: (make_good.line.contract, _at("ooh_market_makegood_change", make_good.pk)),
            _at("ooh_market_makegood_changelist", status__exact="open"),
        ),
        Chore(
            "Credits that are owed",
            "undo-2",
            credits_owed,
            lambda draft: (
                f"{draft.contract}: {format_money(-draft.net)}",
                _at("billing_run", q=draft.contract.reference),
            ),
            _at("billing_run"),
        ),
        Chore(
            "Unapplied payments",
            "banknote",
            lambda: Invoice.objects.overpaid().select_related("contract__advertiser").order_by("pk"),
            lambda invoice: (
                f"{invoice.number}, {invoice.contract.advertiser}: {invoice.written(-invoice.balance)}",
                _at("ooh_market_invoice_change", invoice.pk),
            ),
            _at("ooh_market_invoice_changelist", state="overpaid"),
        ),
        Chore(
            "Overdue invoices",
            "receipt",
            lambda: Invoice.objects.overdue().select_related("contract__advertiser").order_by("pk"),
            lambda invoice: (
                f"{invoice.number}, {invoice.contract.advertiser}",
                _at("ooh_market_invoice_change", invoice.pk),
            ),
            _at("ooh_market_invoice_changelist", state="overdue"),
        ),
        Chore(
            "Your files not yet imported",
            "file-clock",
            lambda: _unfinished_imports().filter(created_by=user),
            lambda upload: (upload, upload.get_absolute_url()),
            _at("files_upload_changelist"),
            side="",
        ),
        Chore(
            "Failed jobs",
            "circle-x",
            failures_to_look_at,
            lambda job: (job, _at("jobs_job_change", job.pk)),
            _at("jobs_job_changelist", status__exact="failed"),
            side="",
        ),
        Chore(
            "Mail not sent",
            "mail-warning",
            Mail.objects.in_trouble,
            lambda mail: (
                f"{mail.recipient}: {mail}",
                _at("core_mail_changelist", trouble="1", q=mail.recipient),
            ),
            _at("core_mail_changelist", trouble="1"),
            side="",
            permission="core.view_mail",
        ),
    ]
