"""Making writers take turns where there is no row to lock yet."""

from zlib import crc32

from django.db import connection


def take_turn(name: str) -> None:
    """Wait for other transactions that named the same thing. On SQLite all writers take turns already."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [crc32(name.encode())])
