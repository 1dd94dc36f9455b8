from django.db import models

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser


class Opening(models.Model):
    """A face that is about to fall empty. A job rewrites these, with their prospects."""

    face = models.OneToOneField(Face, models.CASCADE, related_name="opening")
    empty_from = models.DateField()
    found_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["empty_from", "id"]

    def __str__(self) -> str:
        return f"{self.face}, from {self.empty_from}"


class Prospect(models.Model):
    opening = models.ForeignKey(Opening, models.CASCADE, related_name="prospects")
    advertiser = models.ForeignKey(Advertiser, models.CASCADE, related_name="+")
    share = models.FloatField(help_text="The chance that the face's next buyer, if a known one, is this one.")
    reason = models.TextField()

    class Meta:
        ordering = ["-share", "id"]

    def __str__(self) -> str:
        return f"{self.advertiser} for {self.opening}"
