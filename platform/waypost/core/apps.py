from typing import Any

from django.apps import AppConfig
from django.core.management import call_command
from django.db.models import Field
from django.db.models.signals import post_migrate

from waypost.core.searching import ContainsInAnyCase, EqualsInAnyCase


class CoreConfig(AppConfig):
    name = "waypost.core"
    verbose_name = "Installation"

    def ready(self) -> None:
        for lookup in (ContainsInAnyCase, EqualsInAnyCase):
            Field.register_lookup(lookup)
        post_migrate.connect(_create_cache_table, self)


def _create_cache_table(using: str, **_: Any) -> None:
    """No migration makes it, and `waypost migrate` must leave a database that works."""
    call_command("createcachetable", database=using, verbosity=0)
