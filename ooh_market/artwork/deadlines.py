"""When artwork is due, and reminding both sides while it is missing."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import (
    DurationField,
    Exists,
    ExpressionWrapper,
    F,
    IntegerField,
    Max,
    OuterRef,
    Q,
    QuerySet,
)
from django.db.models.functions import Cast

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from ooh_market.advertisers.models import Purpose
from ooh_market.artwork.models import LIVE, Reminder
from ooh_market.artwork.submissions import place_artwork
from ooh_market.contracts.models import Contract, ContractLine
from waypost.core import mail
from waypost.core.models import Installation

DAYS_TO_REVIEW = 1
REMIND_DAYS_BEFORE = (0, 2, 7)


def deadline(line: ContractLine) -> date:
    return line.start - timedelta(days=line.face.lead_days + DAYS_TO_REVIEW)


def lines_missing_artwork() -> QuerySet[ContractLine]:
    """Booked lines with nothing approved or awaiting approval, that run on a screen now or start soon.

    Those whose artwork was withdrawn count however far off they are, and even if a poster is up.
    The earliest deadline is first.
    """
    today = Installation.current().today()
    longest_lead = Face.objects.aggregate(days=Max("lead_days"))["days"] or 0
    soon = today + timedelta(days=longest_lead + DAYS_TO_REVIEW + max(REMIND_DAYS_BEFORE))
    sent = Creative.objects.filter(flights=OuterRef("pk"), status__in=LIVE)
    withdrawn = Creative.objects.filter(flights=OuterRef("flight"), status=Creative.Status.WITHDRAWN)
    is_pressing = Q(start__lte=soon) & (Q(face__kind=Face.Kind.DIGITAL) | Q(start__gte=today))
    lines = ContractLine.objects.filter(
        is_pressing | Exists(withdrawn),
        flight__in=Flight.objects.on_air(today, date.max).filter(~Exists(sent)),
    )
    lead_time = ExpressionWrapper(
        Cast("face__lead_days", IntegerField()) * timedelta(days=1), DurationField()
    )
    return lines.select_related("face", "contract__advertiser").order_by(F("start") - lead_time, "pk")


def remind_of_missing_artwork() -> int:
    """Mail a week before the deadline, two days before, and on it. Gives the number of reminders."""
    today = Installation.current().today()
    for contract in Contract.objects.filter(
        lines__in=lines_missing_artwork(), artwork__isnull=False
    ).distinct():
        place_artwork(contract)
    due: dict[tuple[Contract, date], list[ContractLine]] = defaultdict(list)
    for line in lines_missing_artwork().filter(start__gte=today):
        due[line.contract, deadline(line)].append(line)
    return sum(_remind(contract, day, lines, today) for (contract, day), lines in due.items())


@transaction.atomic
def _remind(contract: Contract, day: date, lines: list[ContractLine], today: date) -> bool:
    stage = next((days for days in REMIND_DAYS_BEFORE if (day - today).days <= days), None)
    if (
        stage is None
        or not Reminder.objects.get_or_create(contract=contract, deadline=day, days_before=stage)[1]
    ):
        return False
    template = "ooh_market/artwork/mail/missing.txt"
    context: dict[str, Any] = {"contract": contract, "lines": lines, "deadline": day, "is_late": day < today}
    mail.send(contract.addresses(Purpose.ARTWORK), template, **context)
    mail.send_to_operator(template, for_staff=True, **context)
    return True
