from datetime import date

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY, Window


class ReservationQuerySet(models.QuerySet["Reservation"]):
    def blocking(self) -> "ReservationQuerySet":
        """Those that keep others out. A hold stops the moment that it runs out, before any job notices."""
        return self._unexpired().filter(state=Reservation.State.ACTIVE)

    def filling(self) -> "ReservationQuerySet":
        """Those that take up their days: the blocking ones, and history."""
        return self._unexpired().filter(state__in=[Reservation.State.ACTIVE, Reservation.State.HISTORY])

    def guaranteed(self) -> "ReservationQuerySet":
        """Those that are held or sold by the impression, and may have hours left."""
        return self.blocking().filter(goal__isnull=False, end__gte=timezone.now().date() - DAY)

    def _unexpired(self) -> "ReservationQuerySet":
        return self.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))

    def overlapping(self, first: date, last: date) -> "ReservationQuerySet":
        return self.filter(Q(end=None) | Q(end__gte=first), start__lte=last)


class Reservation(models.Model):
    """Slots of one face for a run of its local days. Only `booking.occupy` saves one."""

    class Kind(models.TextChoices):
        HOLD = "hold"
        CONTRACT = "contract"
        MAINTENANCE = "maintenance"

    class State(models.TextChoices):
        ACTIVE = "active"
        RELEASED = "released"
        HISTORY = "history", "History (over before it was entered)"

    face = models.ForeignKey(Face, models.PROTECT, related_name="reservations")
    kind = models.CharField(max_length=12, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    label = models.CharField(max_length=300, help_text="Names it to staff in a clash.")
    start = models.DateField()
    end = models.DateField(null=True, blank=True, help_text="The last day. Empty means until further notice.")
    slots = models.PositiveSmallIntegerField()
    goal = models.PositiveBigIntegerField(
        null=True,
        blank=True,
        help_text="In place of slots: its part of a campaign's guaranteed impressions, "
        "which any of that campaign's screens may deliver.",
    )
    windows = models.JSONField(default=list, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    claimed_through = models.DateField(null=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ReservationQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "end"]), models.Index(fields=["face", "state", "end"])]
        constraints = [
            models.CheckConstraint(condition=Q(end=None) | Q(end__gte=F("start")), name="ends_after_start")
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def play_windows(self) -> list[Window]:
        return [Window.from_json(window) for window in self.windows]


class Claim(models.Model):
    """The occupancy table. Its primary key is what makes selling a slot twice impossible."""

    pk = models.CompositePrimaryKey("face", "day", "daypart", "slot")
    face = models.ForeignKey(Face, models.PROTECT, related_name="+", db_index=False)
    day = models.DateField()
    daypart = models.PositiveSmallIntegerField()
    slot = models.PositiveSmallIntegerField()
    reservation = models.ForeignKey(Reservation, models.CASCADE, related_name="claims")

    def __str__(self) -> str:
        return f"Slot {self.slot + 1} of face {self.face_id} on {self.day}"


class FlightQuerySet(models.QuerySet["Flight"]):
    def on_air(self, first: date, last: date) -> "FlightQuerySet":
        """Those that were sold, not merely held, for any of these days."""
        sold = Reservation.objects.blocking().filter(kind=Reservation.Kind.CONTRACT)
        return self.filter(reservation__in=sold.overlapping(first, last))

    def keep_as_history(self) -> None:
        own = Reservation.objects.filter(pk=models.OuterRef("reservation"))
        self.update(history_through=models.Subquery(own.values("end")))


class Flight(models.Model):
    """What plays in a reservation."""

    reservation = models.OneToOneField(Reservation, models.PROTECT, related_name="flight")
    owner = models.CharField(max_length=60, db_index=True, help_text="An opaque key: whose ad it is.")
    campaign = models.CharField(max_length=60, db_index=True, help_text="Shared by flights sold together.")
    category = models.CharField(max_length=100, blank=True, help_text="For bans and competitor separation.")
    is_flexible = models.BooleanField(
        default=False, help_text="The same plays a day, at the hours that suit it, instead of in every loop."
    )
    came_posted = models.BooleanField(
        default=False, editable=False, help_text="Imported after its start, so its poster counts as up."
    )
    counted_from = models.DateField(
        null=True, editable=False, help_text="The day after the last that was billed outside Waypost."
    )
    history_through = models.DateField(
        null=True,
        editable=False,
        help_text="Its last day, if it was imported after that, and nothing said what was left to bill.",
    )
    creatives = models.ManyToManyField(Creative, blank=True, related_name="flights")

    objects = FlightQuerySet.as_manager()

    def __str__(self) -> str:
        return self.reservation.label


class PlannedShare(models.Model):
    """What a guaranteed flight plays on one local day. `guarantees.planning` writes it."""

    flight = models.ForeignKey(Flight, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    shares = models.JSONField(help_text="Its part of the loop in each hour of the clock.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["flight", "day"], name="one_share_a_day")]

    def __str__(self) -> str:
        return f"Flight {self.flight_id} on {self.day}"
