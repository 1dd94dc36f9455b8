"""Django's autodiscovery, one level deeper: an app is a folder of subjects, each with its own modules."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule

OWN_PACKAGES = ("waypost.", "billboards", "ooh_market", "etourism")


def import_subjects(app_name: str, module_name: str) -> list[ModuleType]:
    """Import `<app>.<subject>.<module_name>` for each subject that has one."""
    subjects = pkgutil.iter_modules(import_module(app_name).__path__, f"{app_name}.")
    return [
        import_module(f"{subject.name}.{module_name}")
        for subject in subjects
        if subject.ispkg and module_has_submodule(import_module(subject.name), module_name)
    ]


def subject_urls(app_name: str) -> list[Any]:
    return [pattern for module in import_subjects(app_name, "urls") for pattern in module.urlpatterns]


@cache
def discover(module_name: str) -> list[ModuleType]:
    """Import that module from each of Waypost's apps and their subjects, so that it registers itself."""
    found = []
    for app in apps.get_app_configs():
        if app.name.startswith(OWN_PACKAGES):
            if module_has_submodule(app.module, module_name):
                found.append(import_module(f"{app.name}.{module_name}"))
            found += import_subjects(app.name, module_name)
    return found
