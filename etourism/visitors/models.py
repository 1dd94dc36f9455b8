from django.conf import settings
from django.db import models
from django.utils import timezone

from etourism.catalogue.models import Trip


class Visitor(models.Model):
    class Gender(models.TextChoices):
        FEMALE = "female"
        MALE = "male"
        OTHER = "other"

    key = models.CharField(max_length=100, unique=True, help_text="Random, or an imported log's own id.")
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="visitor"
    )
    age = models.PositiveSmallIntegerField(null=True, blank=True)
    gender = models.CharField(max_length=10, choices=Gender, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Visitor {self.pk}"


class ServedList(models.Model):
    """The trips that one page showed one visitor, in order."""

    class Placement(models.TextChoices):
        MAIN = "main", "Main list"
        BOX = "box", "Recommendation box"

    visitor = models.ForeignKey(Visitor, models.CASCADE, related_name="served_lists")
    placement = models.CharField(max_length=10, choices=Placement)
    trip_ids = models.JSONField()
    served_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"List {self.pk}"


class Click(models.Model):
    """It names the list that it was made on, unless it was imported."""

    visitor = models.ForeignKey(Visitor, models.CASCADE, related_name="clicks")
    trip = models.ForeignKey(Trip, models.CASCADE, related_name="clicks")
    served_list = models.ForeignKey(ServedList, models.SET_NULL, null=True, blank=True, related_name="clicks")
    time = models.DateTimeField(default=timezone.now)
    stored_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Click {self.pk}"
