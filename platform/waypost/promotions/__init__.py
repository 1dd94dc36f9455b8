"""Trips promoted in the unsold time of pedestrian screens."""

SIDES = ["media", "trips"]
