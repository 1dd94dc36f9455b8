from auditlog.registry import auditlog
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from billboards.inventory.models import Face
from billboards.traces.models import TraceFile
from waypost.jobs.models import Job
from waypost.jobs.queue import cancel
from waypost.jobs.versions import start_afresh


class Network(models.Model):
    """Screens that are sold together as a flexible share, and whose flexible time is switched for traffic."""

    name = models.CharField(max_length=100, unique=True)
    faces = models.ManyToManyField(
        Face, related_name="networks", limit_choices_to={"kind": Face.Kind.DIGITAL}, verbose_name="screens"
    )
    is_switching = models.BooleanField(
        "switch ads for traffic",
        default=True,
        help_text="Otherwise its screens play their ordinary schedule.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Slice(models.Model):
    """Five minutes' decision for all switching screens. The last hour's are kept."""

    start = models.DateTimeField(unique=True)
    has_feed = models.BooleanField(
        help_text="Whether it was made from live positions, or from usual traffic."
    )
    choices = models.JSONField(help_text="Columns, with an entry for each screen.")
    memory = models.BinaryField(help_text="For the next decision. Only the latest has any.")

    class Meta:
        ordering = ["-start"]

    def __str__(self) -> str:
        return f"Slice from {self.start:%Y-%m-%d %H:%M} UTC"


class Replay(models.Model):
    """A recorded day, played by a model and by rotation. `replays` writes its content."""

    network = models.ForeignKey(Network, models.CASCADE, null=True, help_text="Empty means every screen.")
    day = models.DateField()
    content = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Replay of {self.day}"


@receiver(post_delete, sender=TraceFile)
def _forget_deleted_traces(**signal: object) -> None:
    """A model keeps where traffic went, and a replay where each vehicle was."""
    for job in Job.objects.filter(kind="replay_day", status__in=Job.UNFINISHED):
        cancel(job.pk)
    start_afresh("switching")
    Replay.objects.all().delete()


auditlog.register(Network, m2m_fields={"faces"})
