from typing import Any

import numpy as np


def room_for_competitors(slots: int, advertisers: Any) -> Any:
    """How many of a loop's slots one category can take with no two of its advertisers back to back.

    A loop keeps them apart if it has a spot to follow each of them, or to follow each play.
    `advertisers` is a count, or an array of counts.
    """
    return np.where(advertisers > 1, np.maximum(slots - advertisers, slots // 2), slots)
