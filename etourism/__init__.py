"""The trip site, and the ranking that learns from its clicks."""

SIDES = ["trips"]
