"""Telling the operator early that a line is falling behind."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet

from billboards.delivery.models import DeliveryPolicy
from billboards.delivery.pacing import Pace, paces
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from ooh_market.billing.models import PacingWarning
from ooh_market.billing.tallies import flight_of, sold_lines
from ooh_market.contracts.models import ContractLine
from waypost.core import mail
from waypost.core.models import Installation

WARN_AGAIN_AFTER = timedelta(days=7)


def lines_on_screens() -> QuerySet[ContractLine]:
    today = Installation.current().today()
    return sold_lines().filter(flight__in=Flight.objects.on_air(today, today), face__kind=Face.Kind.DIGITAL)


def line_paces() -> list[tuple[ContractLine, Pace]]:
    """Every line that is on a screen today, the furthest behind first."""
    lines = list(lines_on_screens())
    by_flight = paces(map(flight_of, lines))
    paired = [(line, by_flight[flight_of(line).pk]) for line in lines]
    return sorted(paired, key=lambda pair: 100 if pair[1].percent is None else pair[1].percent)


def lines_behind() -> list[tuple[ContractLine, Pace]]:
    percent = DeliveryPolicy.current().warning_percent
    return [(line, pace) for line, pace in line_paces() if pace.is_under(percent)]


def warn_of_slow_lines() -> int:
    """One mail for all that are newly behind, or still behind a week after the last warning."""
    today = Installation.current().today()
    warned = set(
        PacingWarning.objects.filter(sent_on__gt=today - WARN_AGAIN_AFTER).values_list("line", flat=True)
    )
    if behind := [(line, pace) for line, pace in lines_behind() if line.pk not in warned]:
        with transaction.atomic():
            for line, _ in behind:
                PacingWarning.objects.update_or_create(line=line, defaults={"sent_on": today})
            mail.send_to_operator("ooh_market/billing/mail/behind.txt", behind=behind)
    return len(behind)
