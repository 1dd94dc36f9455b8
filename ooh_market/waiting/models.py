from auditlog.registry import auditlog
from django.conf import settings
from django.db import models

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract
from waypost.core.models import Installation


class WaitQuerySet(models.QuerySet["Wait"]):
    def open(self) -> "WaitQuerySet":
        return self.filter(offered_at=None, end__gte=Installation.current().today())


class Wait(models.Model):
    """An advertiser's place in the queue for one slot of a face."""

    advertiser = models.ForeignKey(Advertiser, models.CASCADE, related_name="waits")
    agency = models.ForeignKey(
        Advertiser,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        limit_choices_to={"is_agency": True},
    )
    face = models.ForeignKey(Face, models.CASCADE, related_name="+")
    start = models.DateField("first day")
    end = models.DateField("last day")
    created_at = models.DateTimeField("waiting since", auto_now_add=True)
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    offered_at = models.DateTimeField(null=True, editable=False, db_index=True)
    offer = models.ForeignKey(Contract, models.SET_NULL, null=True, editable=False, related_name="+")

    objects = WaitQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        verbose_name, verbose_name_plural = "place on the waiting list", "waiting list"

    def __str__(self) -> str:
        return f"{self.advertiser} for {self.face.code}"


auditlog.register(Wait)
