"""Secrets in addresses and keys, and codes that people read out."""

from hashlib import blake2b, sha256
from secrets import token_urlsafe

from django.utils.crypto import get_random_string

UNMISTAKABLE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def new_token() -> str:
    """192 random bits, fit for an address."""
    return token_urlsafe(24)


def hash_of(token: str) -> str:
    """What is stored in a token's place. It needs no salt: a random token leaves nothing to guess from."""
    return sha256(token.encode()).hexdigest()


def readable_code(length: int) -> str:
    return get_random_string(length, UNMISTAKABLE_LETTERS)


def digest(*parts: object) -> str:
    """A short name for these values, for a cache's key or a version. It guards no secret."""
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()
