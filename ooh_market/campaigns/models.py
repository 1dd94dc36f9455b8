from decimal import Decimal

from auditlog.registry import auditlog
from django.core.validators import MinValueValidator
from django.db import models

from billboards.inventory.venues import venue_names
from waypost.core.money import money_field


class CpmRate(models.Model):
    """What a thousand impressions cost. Advertisers are offered only the screens that one covers."""

    cpm = money_field(
        "CPM",
        validators=[MinValueValidator(Decimal("0.01"))],
        help_text="For a thousand impressions, before seasons, discounts and tax.",
    )
    area = models.CharField(max_length=100, blank=True, help_text="Empty means everywhere.")
    venue_type = models.PositiveIntegerField(
        null=True, blank=True, help_text="An OpenOOH 1.1 id, which takes in its children. Empty means all."
    )

    class Meta:
        verbose_name = "CPM rate"
        ordering = ["area", "venue_type", "pk"]

    def __str__(self) -> str:
        venue = venue_names().get(self.venue_type or 0, self.venue_type or "All screens")
        return f"{venue} in {self.area}" if self.area else str(venue)


auditlog.register(CpmRate)
