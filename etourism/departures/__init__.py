"""The operator's changes to departures, which must respect the seats that travellers hold."""
