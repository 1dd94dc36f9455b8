import re
from collections.abc import Iterable

import numpy as np
from auditlog.registry import auditlog
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.crypto import salted_hmac

EXPORTED = re.compile(r"hash:([0-9a-f]{16})")


class TraceFile(models.Model):
    """One import's fixes, as a columnar file that `storage` reads and writes."""

    name = models.CharField("source", max_length=200)
    file = models.FileField(upload_to="traces/")
    checksum = models.CharField(
        max_length=64, unique=True, help_text="Of its fixes, so none is stored twice."
    )
    fixes = models.PositiveBigIntegerField()
    vehicles = models.PositiveIntegerField()
    first_time = models.DateTimeField("from")
    last_time = models.DateTimeField("until")
    created_at = models.DateTimeField("imported", auto_now_add=True)

    class Meta:
        ordering = ["-last_time"]

    def __str__(self) -> str:
        return self.name


class Place(models.Model):
    """Somewhere to stop. Stopping there often shows an interest in its category."""

    category = models.CharField(max_length=100)
    latitude = models.FloatField(validators=[MinValueValidator(-90), MaxValueValidator(90)])
    longitude = models.FloatField(validators=[MinValueValidator(-180), MaxValueValidator(180)])

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["category", "latitude", "longitude"], name="one_place_a_point")
        ]

    def __str__(self) -> str:
        return f"{self.category} at {self.latitude:.5f}, {self.longitude:.5f}"


class Preference(models.Model):
    vehicle = models.BigIntegerField(help_text="A keyed hash of its id.")
    attribute = models.CharField(max_length=100)
    is_inferred = models.BooleanField("inferred from stops", default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["vehicle", "attribute"], name="one_preference_a_vehicle")
        ]

    def __str__(self) -> str:
        return self.attribute


class TrafficSample(models.Model):
    """How often each tracked vehicle passed each face on recent days. There is at most one."""

    mark = models.CharField(max_length=300, help_text="Differs once its sources have changed.")
    days = models.PositiveSmallIntegerField()
    vehicles = models.PositiveIntegerField()
    passes = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.vehicles} vehicles over {self.days} days"


class Fleet(models.Model):
    """A source of live positions. It is created when it first posts."""

    name = models.CharField(max_length=100, unique=True)
    keep_minutes = models.PositiveSmallIntegerField(
        "minutes to keep positions",
        default=30,
        validators=[MinValueValidator(20), MaxValueValidator(24 * 60)],
        help_text="No position is kept for longer than this.",
    )
    posted_at = models.DateTimeField("last posted", null=True, editable=False)

    def __str__(self) -> str:
        return self.name


class LiveTrail(models.Model):
    """A vehicle's latest fixes, which `positions` packs."""

    fleet = models.ForeignKey(Fleet, models.CASCADE, related_name="trails", db_index=False)
    vehicle = models.BigIntegerField(help_text="A keyed hash of its id.")
    fixes = models.BinaryField()
    expires = models.BigIntegerField(db_index=True, help_text="In Unix time, counted from its oldest fix.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fleet", "vehicle"], name="one_trail_a_vehicle")]

    def __str__(self) -> str:
        return f"A vehicle of fleet {self.fleet_id}"


auditlog.register(TraceFile)
auditlog.register(Fleet, exclude_fields=["posted_at"])


def vehicle_key(name: str) -> int:
    """A keyed hash of its id, so that a copy of the data alone names nobody.

    It is the same for an id in any letter case, and for what `exported_name` made of it.
    """
    name = name.strip().casefold()
    if exported := EXPORTED.fullmatch(name):
        return int.from_bytes(bytes.fromhex(exported[1]), signed=True)
    digest = salted_hmac("waypost.vehicle", name, algorithm="sha256").digest()
    return int.from_bytes(digest[:8], signed=True)


def vehicle_keys(names: Iterable[str]) -> np.ndarray:
    return np.array([vehicle_key(name) for name in names], np.int64)


def exported_name(key: int) -> str:
    return f"hash:{key.to_bytes(8, signed=True).hex()}"
