"""Running departures: making and changing them, the calendar, the guide's manifest, and calling one off."""
