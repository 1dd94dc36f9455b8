import re

from django.urls import get_resolver

from tests.project import access_table as table


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern) or "/"


def entries(rows):
    return {name: (readers, writers) for readers, writers, names in rows for name in names.split()}


def rules():
    """Each page's route, its match if it is a record's admin page, and its entry in the table or None."""
    addresses, records = entries(table.ADDRESSES), entries(table.RECORDS)
    for route in dict.fromkeys(routes()):
        if route in addresses:
            yield route, None, addresses[route]
        # A record's bare id is Django's redirect to its change page.
        elif not (route.startswith((*table.LIBRARIES, "api/v1/")) or route.endswith("<path:object_id>/")):
            record = re.match(r"admin/(\w+)/(\w+)/(.*)", route)
            yield route, record, record and records.get(f"{record[1]}.{record[2]}")
