"""What one slice's decision hands to the next: who has seen what, and what each flight is owed."""

from dataclasses import dataclass, field

import numpy as np
import safetensors.numpy

from billboards.switching.models import Slice

FORMAT_VERSION = 1


def _ids() -> np.ndarray:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Memory:
    vehicles: np.ndarray = field(default_factory=_ids)
    creatives: np.ndarray = field(default_factory=_ids)
    views: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float16))
    """(vehicles, creatives), in this episode's slices that were over when it was written."""
    flights: np.ndarray = field(default_factory=_ids)
    debts: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    """(flights, 2): the plays, and the tracked vehicles' expected views, that each is behind by."""
    carried: np.ndarray | None = None
    """(flights,): of those plays, the ones that it was owed when the hour began."""

    @classmethod
    def of(cls, decided: Slice | None) -> "Memory":
        arrays = safetensors.numpy.load(bytes(decided.memory)) if decided and decided.memory else {}
        return cls(**arrays) if arrays.pop("format", None) == FORMAT_VERSION else cls()

    def pack(self) -> bytes:
        arrays = {
            name: np.ascontiguousarray(array) for name, array in vars(self).items() if array is not None
        }
        return safetensors.numpy.save(arrays | {"format": np.array(FORMAT_VERSION)})
