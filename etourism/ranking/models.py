from django.db import models


class Checkpoint(models.Model):
    """The trip learner's state after the log up to one click."""

    form = models.CharField(max_length=30)
    file = models.FileField(upload_to="models/")
    checksum = models.CharField(max_length=64)
    log_mark = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Checkpoint {self.pk}"
