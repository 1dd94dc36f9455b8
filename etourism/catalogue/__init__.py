"""Trips and their departures."""
