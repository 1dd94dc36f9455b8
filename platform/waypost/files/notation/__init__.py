"""Numbers, dates, places and durations as people write them."""
