from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from waypost.files.questions import Question
from waypost.jobs.models import Job


class Upload(models.Model):
    """A file on its way in through the admin: checked, corrected, and then imported."""

    kind = models.CharField(max_length=40)
    name = models.CharField("file", max_length=255)
    file = models.FileField(upload_to="uploads/", blank=True, editable=False)
    options = models.JSONField(default=dict, editable=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")
    outcome = models.JSONField(default=dict, editable=False, help_text="Of the last check or import.")
    bad_rows = models.FileField(upload_to="uploads/", blank=True, editable=False)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    imported_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "import"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:files_upload_change", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return self.job is not None and not self.job.is_finished

    @property
    def layout(self) -> dict[str, Any]:
        """How its first table was understood, if one could be read."""
        return self.outcome.get("layout") or {}

    @property
    def questions(self) -> list[Question]:
        """The open ones first."""
        asked = (Question(**each) for each in self.outcome.get("questions", []))
        return sorted(asked, key=lambda question: question.answer is not None)

    @property
    def totals(self) -> list[tuple[str, str, str]]:
        """Each control total's name, and its figure as read and as imported."""
        return [
            (each["name"].replace("_", " "), f"{Decimal(each['read']):,}", f"{Decimal(each['imported']):,}")
            for each in self.outcome.get("totals", [])
        ]

    @property
    def has_open_questions(self) -> bool:
        return any(question.answer is None for question in self.questions)

    @property
    def has_good_rows(self) -> bool:
        return any(self.outcome.get(count) for count in ("new", "changed", "unchanged"))

    @property
    def state(self) -> str:
        if self.imported_at:
            return "Imported"
        if self.is_busy:
            return "Working"
        if not self.file:
            return "Lapsed"
        return "Ready" if self.outcome and not self.outcome["refused"] else "Needs attention"


class SavedMapping(models.Model):
    """The corrections that served for a file, kept for the next one with its headers."""

    kind = models.CharField(max_length=40)
    headers = models.CharField(max_length=64, help_text="A digest of them.")
    mapping = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "headers"], name="one_mapping_a_layout")]

    def __str__(self) -> str:
        return f"Mapping {self.pk} for {self.kind}"


class SavedWord(models.Model):
    """What a word in a field's column stands for, as someone once said."""

    kind = models.CharField(max_length=40)
    field = models.CharField(max_length=40)
    word = models.TextField()
    value = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.field}:{self.word}={self.value}"
