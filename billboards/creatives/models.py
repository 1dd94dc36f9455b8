from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Upper

from billboards.creatives.fit import misfit
from billboards.inventory.models import SCREENS_ONLY, Face, FaceQuerySet
from waypost.core.money import money_field


class CreativeQuerySet(models.QuerySet["Creative"]):
    def playable(self) -> "CreativeQuerySet":
        return self.filter(status=Creative.Status.APPROVED).exclude(file="")

    def house(self) -> "CreativeQuerySet":
        """The operator's own content, which fills spare time."""
        return self.filter(is_house=True)


class Creative(models.Model):
    """One still or video. Its file never changes: new artwork is a new creative, and needs new approval."""

    class Status(models.TextChoices):
        PENDING = "pending", "Awaiting approval"
        APPROVED = "approved"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"

    code = models.CharField(max_length=100)
    name = models.CharField(max_length=200, blank=True)
    owner = models.CharField(max_length=60, blank=True, db_index=True, help_text="As a flight's.")
    is_house = models.BooleanField("house content", default=False)
    category = models.CharField(max_length=100, blank=True)
    attributes = models.JSONField(default=list, blank=True, help_text="Interests that it appeals to.")
    profit = money_field("profit a sale", null=True, blank=True)

    file = models.FileField(upload_to="creatives/", blank=True)
    content_type = models.CharField(max_length=40, blank=True)
    width = models.PositiveIntegerField(null=True, blank=True)
    height = models.PositiveIntegerField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True, help_text="A video's length.")

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING, db_index=True)
    review_comment = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = CreativeQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(Upper("code"), name="one_creative_a_code")]

    def __str__(self) -> str:
        return self.name or self.code

    @property
    def is_video(self) -> bool:
        return self.content_type.startswith("video/")

    @property
    def format(self) -> str:
        if not self.file:
            return "No file"
        kind = f"Video of {self.seconds:.3g} s" if self.is_video else "Still"
        return f"{kind}, {self.width} × {self.height} px"


auditlog.register(Creative)


class HousePlacement(models.Model):
    """House content with placements plays on those screens only; without any, wherever its shape fits."""

    creative = models.ForeignKey(
        Creative, models.CASCADE, related_name="placements", limit_choices_to={"is_house": True}
    )
    face = models.ForeignKey(
        Face, models.CASCADE, related_name="+", limit_choices_to=SCREENS_ONLY, verbose_name="screen"
    )
    weight = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="Its turns in the spare time, against 1 for unplaced content.",
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["creative", "face"], name="one_placement_a_screen")]

    def __str__(self) -> str:
        return f"{self.creative} on {self.face}"

    def clean(self) -> None:
        if self.creative_id and self.face_id and (fault := misfit(self.creative, self.face)):
            raise ValidationError(f"“{self.creative}” cannot play on {self.face.code}: {fault}.")

    def screens(self) -> FaceQuerySet:
        # The first placement takes a creative off every other screen, and removing the last puts it back.
        others = HousePlacement.objects.filter(creative=self.creative_id).exclude(pk=self.pk)
        return Face.objects.filter(pk=self.face_id) if others.exists() else Face.objects.screens()


auditlog.register(HousePlacement)
