from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q


class Job(models.Model):
    """The record of one piece of background work. A Celery message carries only its id."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    kind = models.CharField(max_length=60)
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    queue = models.CharField(max_length=20)
    period = models.BigIntegerField(null=True, blank=True, help_text="Which turn of a timetable this is.")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    clean_stops = models.PositiveSmallIntegerField(
        default=0, help_text="Attempts that ended because their worker was told to stop."
    )
    published_at = models.DateTimeField(null=True, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)

    progress = models.FloatField(default=0)
    step = models.CharField(max_length=200, blank=True)
    log = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True, blank=True, encoder=DjangoJSONEncoder)

    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["kind", "period"], name="one_job_a_period")]

    def __str__(self) -> str:
        return self.title

    @property
    def counted_attempts(self) -> int:
        return self.attempt - self.clean_stops

    @property
    def is_finished(self) -> bool:
        return self.status not in self.UNFINISHED


class WorkerHeartbeat(models.Model):
    name = models.CharField(max_length=300, unique=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class ModelVersion(models.Model):
    """A trained model, with the backtest that decided whether it serves."""

    learner = models.CharField(max_length=20)
    variant = models.CharField(max_length=30)
    file = models.FileField(upload_to="models/")
    checksum = models.CharField(max_length=64)
    backtest = models.JSONField()
    curves = models.JSONField(default=dict)
    data_mark = models.CharField(max_length=200, help_text="Differs once there is new data to learn from.")
    is_live = models.BooleanField(default=False)
    is_pinned = models.BooleanField(default=False)
    verdict = models.TextField(blank=True, help_text="Why it went live, or why not.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="versions")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["learner"], condition=Q(is_live=True), name="one_live_version")
        ]

    def __str__(self) -> str:
        return f"{self.learner} version {self.pk} ({self.variant})"
