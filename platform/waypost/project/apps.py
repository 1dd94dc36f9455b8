from importlib import import_module

from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig


class ProjectConfig(AppConfig):
    name = "waypost.project"
    verbose_name = "Waypost"
    default = True

    def ready(self) -> None:
        import_module("waypost.promotions.changes")


class ConsoleConfig(SimpleAdminConfig):
    """The admin's modules load with the addresses, so commands and jobs start without them."""

    default = False
    default_site = "waypost.console.site.ConsoleSite"
