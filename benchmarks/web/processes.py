import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any


def call_on(folder: Path, function: str, *arguments: Any, database_url: str = "") -> Any:
    """Call a benchmark's function in a fresh process, on the installation in that folder."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_call, folder, function, arguments, database_url).result()


def _call(folder: Path, function: str, arguments: tuple[Any, ...], database_url: str) -> Any:
    import django

    for name in ("REDIS_URL", "WAYPOST_DEMO", "WAYPOST_PUBLIC_ADDRESS", "WAYPOST_STORAGE"):
        os.environ.pop(name, None)
    os.environ |= {"WAYPOST_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "benchmarks.web.settings"}
    os.environ["DATABASE_URL"] = database_url
    django.setup()
    import_module("waypost.operations.upgrades").bring_up_to_date()
    module, name = function.rsplit(".", 1)
    return getattr(import_module(f"benchmarks.{module}"), name)(*arguments)
