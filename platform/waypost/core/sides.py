"""An operator may run only the media business, or only the trip site.

An app says in its `__init__.py` which it needs, as `SIDES = ["media"]`. One that says nothing is always on.
"""

import sys
from collections.abc import Iterable
from functools import cache

from waypost.core.models import Installation


@cache
def sides_of(module_name: str) -> list[str]:
    """Those of the nearest package around the module that names any."""
    if not module_name:
        return []
    return getattr(sys.modules[module_name], "SIDES", None) or sides_of(module_name.rpartition(".")[0])


def is_on(module_name: str) -> bool:
    """Whether every side that this module needs is switched on."""
    return are_on(sides_of(module_name))


def are_on(sides: Iterable[str]) -> bool:
    return all(getattr(Installation.current(), f"has_{side}") for side in sides)
