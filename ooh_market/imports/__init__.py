"""Contracts and creatives that come in files."""
