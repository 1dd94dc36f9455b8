"""Counted and forecast audiences."""
