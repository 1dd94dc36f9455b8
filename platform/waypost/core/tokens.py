"""Secrets in addresses and keys, and codes that people read out."""

from hashlib import sha256

from django.utils.crypto import get_random_string

UNMISTAKABLE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def hash_of(token: str) -> str:
    """What is stored in a token's place. It needs no salt: a random token leaves nothing to guess from."""
    return sha256(token.encode()).hexdigest()


def readable_code(length: int) -> str:
    return get_random_string(length, UNMISTAKABLE_LETTERS)
