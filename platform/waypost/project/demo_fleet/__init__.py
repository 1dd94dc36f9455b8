"""The demo's vehicles: their generated journeys, and the job that posts them as a fleet would."""
