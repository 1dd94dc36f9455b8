from datetime import date

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from waypost.core.models import Installation


def today() -> date:
    return Installation.current().today()


class Crew(models.Model):
    """A person or a team with one phone link, and no sign-in."""

    name = models.CharField(max_length=100)
    areas = models.JSONField(default=list, blank=True, help_text="New orders in these areas go to this crew.")
    token_hash = models.CharField(max_length=64, blank=True, db_index=True, editable=False)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name


class Outage(models.Model):
    """Days on which a face showed less than was sold."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="outages")
    what = models.CharField("what is wrong", max_length=100, help_text="Advertisers read this: Lights out.")
    first = models.DateField("first day", default=today)
    last = models.DateField("last day", null=True, blank=True, help_text="Empty until it is repaired.")
    percent = models.PositiveSmallIntegerField(
        "credit (%)",
        default=25,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="Of each day's price, such as 25 for lights, or 100 for a face that cannot be seen.",
    )

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.face.code}: {self.what}"

    def clean(self) -> None:
        if self.first and self.last and self.last < self.first:
            raise ValidationError({"last": f"It cannot end before it began, on {self.first}."})


class WorkOrderQuerySet(models.QuerySet["WorkOrder"]):
    def open(self) -> "WorkOrderQuerySet":
        return self.filter(status=WorkOrder.Status.OPEN)

    def unfinished(self) -> "WorkOrderQuerySet":
        return self.filter(status__in=[WorkOrder.Status.OPEN, WorkOrder.Status.FAILED])


class WorkOrder(models.Model):
    class Kind(models.TextChoices):
        """In the order that they are done on one face."""

        REPAIR = "repair"
        REMOVAL = "removal", "Take down"
        POSTING = "posting", "Put up"
        CHANGE = "change", "Change of copy"

    class Status(models.TextChoices):
        OPEN = "open"
        FAILED = "failed", "Could not be done"
        DONE = "done"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REPAIR)
    face = models.ForeignKey(Face, models.PROTECT, related_name="work_orders")
    flight = models.ForeignKey(Flight, models.PROTECT, null=True, blank=True, related_name="work_orders")
    outage = models.ForeignKey(Outage, models.SET_NULL, null=True, blank=True, related_name="repairs")
    due = models.DateField(default=today)
    crew = models.ForeignKey(Crew, models.SET_NULL, null=True, blank=True, related_name="orders")
    instructions = models.TextField(blank=True, max_length=2000)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, db_index=True)

    objects = WorkOrderQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.face}"

    @property
    def follows_booking(self) -> bool:
        """Such an order comes, moves and goes with its flight."""
        return self.kind in (self.Kind.POSTING, self.Kind.REMOVAL)


class WorkReport(models.Model):
    """What a crew said of an order. It is kept even where it came too late to count."""

    class Reason(models.TextChoices):
        ACCESS = "access", "No access"
        WEATHER = "weather"
        MATERIAL = "material", "Poster missing or damaged"
        STRUCTURE = "structure", "Structure damaged or unsafe"
        OTHER = "other", "Something else"

    key = models.UUIDField(unique=True, help_text="Made by the phone, so that sending twice counts once.")
    order = models.ForeignKey(WorkOrder, models.PROTECT, related_name="reports")
    by = models.CharField(max_length=100)
    day = models.DateField()
    reason = models.CharField(max_length=10, choices=Reason, blank=True, help_text="Empty if it was done.")
    note = models.TextField(blank=True)
    problem = models.CharField(max_length=400, blank=True, help_text="Why it could not be recorded as done.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.get_reason_display() or "Done"


class WorkPhoto(models.Model):
    report = models.ForeignKey(WorkReport, models.CASCADE, related_name="photos")
    file = models.FileField(upload_to="work/")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Photo {self.pk}"


auditlog.register(Crew, exclude_fields=["token_hash"])
auditlog.register(Outage)
auditlog.register(WorkOrder)
