import zlib
from dataclasses import dataclass
from datetime import date

import numpy as np

SEED = 7
TIMEZONE = "America/Los_Angeles"


@dataclass(frozen=True)
class Demo:
    today: date
    scale: int = 1
    """Multiplies the numbers of faces, businesses and trips, for benchmarks."""

    def random(self, purpose: str) -> np.random.Generator:
        """A stream for each purpose, so that changing one part leaves the others as they were."""
        return np.random.default_rng([SEED, zlib.crc32(purpose.encode())])
