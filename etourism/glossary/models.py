from auditlog.registry import auditlog
from django.db import models
from django.db.models import Q


class Part(models.TextChoices):
    """What a translation is of."""

    NAME = "name"
    DESCRIPTION = "description"
    ITINERARY = "itinerary"
    CATEGORY = "category"
    COUNTRY = "country"
    CITY = "city"
    MEETING_POINT = "meeting_point", "Meeting point"
    EXTRA = "extra"
    CAPTION = "caption", "Photo caption"
    HEADLINE = "headline"
    TRANSFER_DETAILS = "transfer_details", "Bank details"


OWN_PARTS = (Part.NAME, Part.DESCRIPTION, Part.ITINERARY)
"""These belong to one trip. The others are phrases, translated once for wherever they stand.

A phrase's translation is found by its words, so a new meeting point never shows the old one's.
"""
LONG_PARTS = (Part.DESCRIPTION, Part.ITINERARY, Part.TRANSFER_DETAILS)


def plain(text: str) -> str:
    """As originals are compared: a browser's line ends, or another capital, change no translation."""
    return " ".join(text.casefold().split())


class Translation(models.Model):
    language = models.CharField(max_length=15)
    part = models.CharField(max_length=20, choices=Part)
    trip = models.ForeignKey(
        "etourism.Trip", models.CASCADE, null=True, blank=True, related_name="translations"
    )
    key = models.CharField(max_length=20, help_text="The trip's id, or a digest of the phrase.")
    original = models.TextField(help_text="What was translated.")
    text = models.TextField()
    is_model_translated = models.BooleanField("model-translated", default=False)
    is_out_of_date = models.BooleanField(default=False, help_text="The trip now says something else.")
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["language", "part", "key"], name="one_translation_a_text")
        ]
        indexes = [
            models.Index(fields=["language", "changed_at"], name="translations_by_change"),
            models.Index(
                fields=["language"], condition=Q(is_out_of_date=True), name="translations_out_of_date"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_part_display()} “{self.original[:40]}” ({self.language})"


auditlog.register(Translation, exclude_fields=["key", "changed_at", "is_out_of_date"])
