"""Which lines are falling behind, as of the last check, and telling the operator early."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from billboards.delivery.models import DeliveryPolicy
from billboards.delivery.pacing import Pace, paces
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from ooh_market.contracts.models import ContractLine
from ooh_market.fulfilment.models import PaceCheck, PacingWarning
from ooh_market.fulfilment.tallies import flight_of, sold_lines
from waypost.core import mail
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.core.searching import search

WARN_AGAIN_AFTER = timedelta(days=7)
LINES_AT_ONCE = 500
LEVEL = 100.0  # where a line with no pace yet is ranked


def lines_on_screens(words: str = "") -> list[int]:
    """The ids of the lines that have slots on a screen today, the furthest behind at the last check first."""
    today = Installation.current().today()
    lines = ContractLine.objects.filter(
        flight__in=Flight.objects.on_air(today, today), face__kind=Face.Kind.DIGITAL, cpm=None
    )
    lines = search(lines, ["contract__reference", "contract__advertiser__name", "face__code"], words)
    return list(lines.order_by(Coalesce("pace_check__percent", LEVEL), "pk").values_list("pk", flat=True))


def line_paces(line_ids: Iterable[int]) -> list[tuple[ContractLine, Pace]]:
    """As they are now, the furthest behind first. A line that was sold a static face has no pace."""
    lines = list(sold_lines().filter(pk__in=list(line_ids)))
    by_flight = paces(map(flight_of, lines))
    paired = [(line, by_flight[line.flight_id]) for line in lines if line.flight_id in by_flight]
    return sorted(paired, key=lambda pair: LEVEL if pair[1].percent is None else pair[1].percent)


def check_paces() -> None:
    now = timezone.now()
    checks = [
        PaceCheck(line_id=line.pk, delivered=pace.delivered, due=pace.due, percent=pace.percent, at=now)
        for batch in batched(lines_on_screens(), LINES_AT_ONCE)
        for line, pace in line_paces(batch)
    ]
    with transaction.atomic():
        PaceCheck.objects.all().delete()
        PaceCheck.objects.bulk_create(checks)


def last_checked() -> datetime | None:
    return PaceCheck.objects.values_list("at", flat=True).first()


def checks_behind() -> QuerySet[PaceCheck]:
    """The furthest behind first."""
    behind = PaceCheck.objects.filter(percent__lt=DeliveryPolicy.current().warning_percent)
    return behind.select_related("line__face", "line__contract__advertiser").order_by("percent", "pk")


@transaction.atomic
def warn_of_slow_lines() -> int:
    """One mail for all that are newly behind, or still behind a week after the last warning."""
    today = Installation.current().today()
    warned = PacingWarning.objects.filter(sent_on__gt=today - WARN_AGAIN_AFTER)
    behind = checks_behind().exclude(line__in=warned.values("line"))
    if line_ids := list(behind.values_list("line", flat=True)):
        mail.send_to_operator("ooh_market/fulfilment/mail/behind.txt", behind=behind, count=len(line_ids))
        PacingWarning.objects.bulk_create(
            [PacingWarning(line_id=pk, sent_on=today) for pk in line_ids],
            update_conflicts=True,
            unique_fields=["line"],
            update_fields=["sent_on"],
        )
    return len(line_ids)
