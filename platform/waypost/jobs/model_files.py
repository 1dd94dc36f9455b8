"""Model files: safetensors, with a format version and a checksum."""

import hashlib
import json
import logging
import uuid
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Any

import numpy as np
import safetensors.numpy
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from waypost.jobs.model_upgrades import FORMAT_VERSION, NeedsRetraining, upgrade
from waypost.jobs.models import ModelVersion
from waypost.learning.results import Trained

logger = logging.getLogger(__name__)

HEADER = "__waypost__"


class DamagedModel(Exception):
    """The file is missing, altered, or in a format that this release cannot serve."""


class UnreachableModel(DamagedModel):
    """The storage failed, which says nothing about the file."""


@dataclass(frozen=True, eq=False)
class LoadedModel:
    """Hashed by identity, so `lru_cache` can keep what is derived from one."""

    version_id: int
    variant: str
    arrays: dict[str, np.ndarray]
    settings: dict[str, Any]


def write(learner_name: str, trained: Trained) -> tuple[str, str]:
    """Store a model, and give its name in the storage and its checksum."""
    header = json.dumps({"format": FORMAT_VERSION, "settings": trained.settings}).encode()
    arrays = {name: np.asarray(array, order="C") for name, array in trained.arrays.items()}
    content = safetensors.numpy.save(arrays | {HEADER: np.frombuffer(header, np.uint8)})
    name = default_storage.save(f"models/{learner_name}-{uuid.uuid4().hex}.safetensors", ContentFile(content))
    return name, hashlib.sha256(content).hexdigest()


@lru_cache(maxsize=8)
def read(version_id: int, variant: str, file_name: str, checksum: str) -> LoadedModel:
    try:
        with default_storage.open(file_name) as file:
            content = file.read()
    except FileNotFoundError as error:
        raise DamagedModel("Its file is missing.") from error
    except OSError as error:
        raise UnreachableModel(f"Its file cannot be read: {error.strerror or error}.") from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise DamagedModel("Its file is damaged.")
    arrays = safetensors.numpy.load(content)
    header = json.loads(arrays.pop(HEADER).tobytes())
    if header["format"] > FORMAT_VERSION:
        raise DamagedModel("Its file was written by a newer release.")
    learner_name = PurePath(file_name).name.partition("-")[0]  # as `write` named it
    try:
        upgrade(learner_name, header["format"], arrays, header["settings"])
    except NeedsRetraining as error:
        raise DamagedModel("Its file is from an earlier release, so it is being trained again.") from error
    return LoadedModel(version_id, variant, arrays, header["settings"])


def live_model(learner_name: str) -> LoadedModel | None:
    """The version that serves, for one small query. None means that the simple rule serves."""
    live = ModelVersion.objects.filter(learner=learner_name, is_live=True)
    for version in live.values_list("pk", "variant", "file", "checksum"):
        try:
            return read(*version)
        except UnreachableModel as fault:
            logger.error("The simple rule stands in for model version %s. %s", version[0], fault)
        except DamagedModel as damage:
            logger.error("Model version %s was taken out of service. %s", version[0], damage)
            # With its data mark cleared, the timetable trains a replacement.
            live.filter(pk=version[0]).update(
                is_live=False, is_pinned=False, data_mark="", verdict=f"Taken out of service. {damage}"
            )
    return None
