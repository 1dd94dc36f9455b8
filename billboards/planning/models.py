from django.db import models

from billboards.inventory.models import Face


class Schedule(models.Model):
    """When a screen was last planned, and what could not be met."""

    face = models.OneToOneField(Face, models.CASCADE, verbose_name="screen")
    made_at = models.DateTimeField("planned")
    made_for = models.DateTimeField(help_text="The screen's `schedule_changed_at` when it was read.")
    expires_at = models.DateTimeField(help_text="The next local midnight, when another day must be added.")
    gain = models.FloatField(
        null=True, blank=True, help_text="Forecast audience over even rotation's, less 1."
    )
    problems = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return f"Schedule of {self.face}"

    @property
    def gain_percent(self) -> float | None:
        return None if self.gain is None else 100 * self.gain


class DayPlan(models.Model):
    """How often each flight plays in each period of a screen's local day. `plans` reads and writes it."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["face", "day"], name="one_plan_a_day")]

    def __str__(self) -> str:
        return f"Plan for {self.day}"
