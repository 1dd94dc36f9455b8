from typing import Any, Self

from django.db import models


class SingleRow(models.Model):
    """Settings of one subject. Until they are saved, the fields' defaults hold."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.pk = 1
        super().save(*args, **kwargs)

    @classmethod
    def current(cls) -> Self:
        return cls._default_manager.first() or cls()
