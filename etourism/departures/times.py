"""Start times as people write them."""

import re
from datetime import time

CLOCK = re.compile(r"(?:^|[ t])(\d\d?)(?:[:.h](\d\d)?(?::\d\d(?:\.0+)?)?)? ?(?:([ap])\.?m\.?|h|uhr)?$")


def read_time(text: str) -> time:
    """9:00, 09.00, 9h30, 2:30 pm and the like, alone or after a date."""
    text = text.strip().lower()
    found = CLOCK.search(text)
    if not found or (found.start() and not (found[2] or found[3])):
        raise ValueError(text)
    hour = int(found[1])
    if found[3]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + 12 * (found[3] == "p")
    return time(hour, int(found[2] or 0))
