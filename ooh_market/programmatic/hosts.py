"""Which addresses may be called for a buyer. One parser both checks an address and calls it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from yarl import URL

LONGEST_ADDRESS = 4000
_ENTRY = re.compile(r"(\*\.(?=.+\.[a-z]))?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?", re.ASCII)


def read_address(text: str) -> URL | None:
    """None unless it is a plain web address."""
    if len(text) > LONGEST_ADDRESS or not text.isprintable():
        return None
    try:
        address = URL(text.strip())
        is_plain = address.scheme in ("http", "https") and address.raw_host and address.port
    except ValueError:
        return None
    return address if is_plain and "@" not in address.raw_authority else None


def host_of(address: URL) -> str:
    """As it would be written in a list of allowed hosts."""
    return f"{address.raw_host}{'' if address.is_default_port() else f':{address.port}'}"


def read_hosts(typed: str) -> list[str]:
    """From names or whole addresses, between commas, spaces or lines."""
    entries = []
    for word in filter(None, re.split(r"[\s,;]+", typed.lower())):
        address = read_address(word if "://" in word else f"https://{word}")
        if not (address and _ENTRY.fullmatch(entry := host_of(address))):
            raise ValidationError(f"“{word[:80]}” is not a host, such as cdn.example.com or *.example.com.")
        entries.append(entry)
    return list(dict.fromkeys(entries))


@dataclass(frozen=True)
class Hosts:
    entries: frozenset[str]

    @classmethod
    def of(cls, endpoint: str, others: Iterable[str]) -> "Hosts":
        own = read_address(endpoint)
        return cls(frozenset([*others, *([host_of(own)] if own else [])]))

    def allow(self, address: URL) -> bool:
        if (host := host_of(address)) in self.entries:
            return True
        # Only a plain name may match a wildcard, since an IPv6 address can end in any text, as its zone.
        is_under = any(each[0] == "*" and host.endswith(each[1:]) for each in self.entries)
        return is_under and bool(_ENTRY.fullmatch(host))
