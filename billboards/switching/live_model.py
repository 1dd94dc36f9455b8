from functools import lru_cache

from waypost.jobs.model_files import LoadedModel, live_model
from waypost.learning.switching.serving import Served


def served_model() -> Served | None:
    model = live_model("switching")
    return _served(model) if model else None


@lru_cache(maxsize=1)
def _served(model: LoadedModel) -> Served:
    return Served(model.variant, model.arrays, model.settings)
