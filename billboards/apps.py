from importlib import import_module

from django.apps import AppConfig


class BillboardsConfig(AppConfig):
    name = "billboards"
    verbose_name = "Media"

    def ready(self) -> None:
        import_module("billboards.rules.changes")
