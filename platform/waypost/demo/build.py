"""Generating the demo.

Each module in `parts` has an `ORDER`, and either or both of `seed(demo)`, which runs before the first page
and must be quick, and `seed_history(demo)`, which runs in a job behind the pages.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from django.db import transaction

from waypost.core.models import Installation
from waypost.demo import parts
from waypost.demo.context import TIMEZONE, Demo
from waypost.demo.logins import Login, ensure_logins
from waypost.jobs.queue import enqueue


def prepare_demo() -> list[Login]:
    with transaction.atomic():
        if not Installation.objects.exists():
            seed()
            enqueue("seed_demo_history")
        return ensure_logins()


def seed(scale: int = 1, **scales_of_parts: int) -> None:
    installation = Installation(
        legal_name="Waypost Demo",
        postal_address="1 Example Street\nSan Francisco, CA",
        contact_email="office@example.com",
        timezone=TIMEZONE,
    )
    installation.save()
    for name, step in steps("seed").items():
        step(Demo(installation.today(), scales_of_parts.get(name, scale)))


def steps(function_name: str) -> dict[str, Callable[[Demo], None]]:
    """That function of each part that has it, by the part's name and in order."""
    modules = {
        each.name: import_module(f"{parts.__name__}.{each.name}")
        for each in pkgutil.iter_modules(parts.__path__)
    }
    in_order = sorted(modules.items(), key=lambda item: item[1].ORDER)
    return {
        name: getattr(module, function_name) for name, module in in_order if hasattr(module, function_name)
    }
