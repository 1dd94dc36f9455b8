from django.apps import AppConfig
from django.db.models import Field

from waypost.core.searching import ContainsInAnyCase, EqualsInAnyCase


class CoreConfig(AppConfig):
    name = "waypost.core"
    verbose_name = "Installation"

    def ready(self) -> None:
        for lookup in (ContainsInAnyCase, EqualsInAnyCase):
            Field.register_lookup(lookup)
