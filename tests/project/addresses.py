import re
from importlib import import_module
from pathlib import Path

from django.urls import get_resolver

from tests.project import access_table as table

TESTS = Path(__file__).parents[1]
PARTS = [
    import_module(".".join(path.relative_to(TESTS.parent).with_suffix("").parts))
    for path in sorted(TESTS.rglob("access.py"))
]


def views(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(each, "url_patterns"):
            yield from views(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern) or "/", each.callback


def routes():
    return [route for route, _ in views()]


def entries(section, parts=PARTS):
    rows = [row for part in parts for row in getattr(part, section, [])]
    return {name: (readers, writers) for readers, writers, names in rows for name in names.split()}


def api_areas():
    rows = [row for part in PARTS for row in getattr(part, "API", {}).items()]
    return {prefix: area for area, prefixes in rows for prefix in prefixes.split()}


def rules():
    """Each page's route, its match if it is a record's admin page, and its entry in the table or None."""
    addresses, records = entries("ADDRESSES"), entries("RECORDS")
    for route in dict.fromkeys(routes()):
        if route in addresses:
            yield route, None, addresses[route]
        # A record's bare id is Django's redirect to its change page.
        elif not (route.startswith((*table.LIBRARIES, "api/v1/")) or route.endswith("<path:object_id>/")):
            record = re.match(r"admin/(\w+)/(\w+)/(.*)", route)
            yield route, record, record and records.get(f"{record[1]}.{record[2]}")
