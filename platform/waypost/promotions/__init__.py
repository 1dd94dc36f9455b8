"""Trips promoted in the unsold time of pedestrian screens.

It lies above the apps because it alone joins the trip site to the screens, which do not know each other.
"""

SIDES = ["media", "trips"]
