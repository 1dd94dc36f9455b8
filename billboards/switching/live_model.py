from contextlib import suppress
from functools import lru_cache

from waypost.jobs.model_files import DamagedModel, LoadedModel, live_model, read
from waypost.jobs.models import ModelVersion
from waypost.learning.switching.serving import SIMPLE_RULE, Served


def served_model() -> Served | None:
    """The live version. While all are held back, the simple rule serves, with the newest one's predictor."""
    if model := live_model("switching"):
        return _served(model.variant, model)
    versions = ModelVersion.objects.filter(learner="switching")
    for version in versions.values_list("pk", "variant", "file", "checksum"):
        with suppress(DamagedModel):
            return _served(SIMPLE_RULE, read(*version))
    return None


@lru_cache(maxsize=1)
def _served(form: str, model: LoadedModel) -> Served:
    return Served(form, model.arrays, model.settings)
