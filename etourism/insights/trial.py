"""Whether the learned ranking beats plain popularity, by the control group."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal

import numpy as np
from django.db.models import Count
from django.utils import timezone

from etourism.bookings.models import Booking, sales
from etourism.visitors.models import Click, ServedList

FEWEST_VISITORS, FEWEST_CLICKS = 30, 30
TRIAL_DAYS = 90


@dataclass(frozen=True)
class Arm:
    visitors: int
    pages: int
    clicks: int
    variance: float
    """Of the log of the rate."""
    requests: int = 0
    bookings: int = 0
    revenue: Decimal = Decimal(0)

    @property
    def revenue_a_visitor(self) -> Decimal | None:
        return self.revenue / self.visitors if self.visitors else None

    @property
    def rate(self) -> float:
        """Clicks for each hundred pages."""
        return 100 * self.clicks / self.pages if self.pages else 0


@dataclass(frozen=True)
class Trial:
    learned: Arm
    control: Arm

    @property
    def lift(self) -> tuple[float, float, float] | None:
        """In per cent, with the ends of its 95% interval. None while either arm has too little data."""
        if any(
            arm.visitors < FEWEST_VISITORS or arm.clicks < FEWEST_CLICKS
            for arm in (self.learned, self.control)
        ):
            return None
        ratio = self.learned.rate / self.control.rate
        spread = float(np.exp(1.96 * np.sqrt(self.learned.variance + self.control.variance)))
        return 100 * (ratio - 1), 100 * (ratio / spread - 1), 100 * (ratio * spread - 1)


def measure_trial() -> Trial:
    return Trial(_measure_arm(is_control=False), _measure_arm(is_control=True))


def arm_of(pages: np.ndarray, clicks: np.ndarray) -> Arm:
    """Takes each visitor's counts. One visitor's pages are alike, so the variance is taken over visitors."""
    if len(pages) < 2 or not clicks.any():
        return Arm(len(pages), int(pages.sum()), int(clicks.sum()), np.inf)
    residuals = clicks - pages * clicks.sum() / pages.sum()
    variance = residuals.var(ddof=1) / len(pages) / clicks.mean() ** 2
    return Arm(len(pages), int(pages.sum()), int(clicks.sum()), float(variance))


def _measure_arm(*, is_control: bool) -> Arm:
    since = timezone.now() - timedelta(TRIAL_DAYS)
    lists = ServedList.objects.filter(is_control=is_control, served_at__gte=since)
    pages = dict(
        lists.filter(placement=ServedList.Placement.MAIN).values_list("visitor").annotate(Count("pk"))
    )
    ranked = lists.exclude(placement=ServedList.Placement.SIMILAR)
    clicks = dict(Click.objects.filter(served_list__in=ranked).values_list("visitor").annotate(Count("pk")))
    arm = arm_of(np.array([*pages.values()]), np.array([clicks.get(visitor, 0) for visitor in pages]))
    return replace(
        arm, **Booking.objects.filter(is_control=is_control, created_at__gte=since).aggregate(**sales())
    )
