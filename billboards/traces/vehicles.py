"""A vehicle is known only by a keyed hash of its id, so a copy of the data alone names nobody."""

import re
from collections.abc import Iterable

import numpy as np
from django.utils.crypto import salted_hmac

EXPORTED = re.compile(r"hash:([0-9a-f]{16})")


def vehicle_key(name: str) -> int:
    """The same for an id in any letter case, and for what `exported_name` made of it."""
    name = name.strip().casefold()
    if exported := EXPORTED.fullmatch(name):
        return int.from_bytes(bytes.fromhex(exported[1]), signed=True)
    digest = salted_hmac("waypost.vehicle", name, algorithm="sha256").digest()
    return int.from_bytes(digest[:8], signed=True)


def vehicle_keys(names: Iterable[str]) -> np.ndarray:
    return np.array([vehicle_key(name) for name in names], np.int64)


def exported_name(key: int) -> str:
    return f"hash:{key.to_bytes(8, signed=True).hex()}"
