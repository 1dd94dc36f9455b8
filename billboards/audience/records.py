"""What the learner trains on."""

import pandas as pd

from billboards.audience.history import condition_table, face_table, recent_histories
from billboards.audience.models import AudienceCount, Condition
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from waypost.errors import NotEnoughData
from waypost.learning.audience.backtest import HORIZON, MOST_ORIGINS
from waypost.learning.audience.history import MEMORY
from waypost.learning.audience.records import CONDITIONS, Records


def stored_records() -> Records:
    if not AudienceCount.objects.exists():
        raise NotEnoughData("There are no audience counts. Import a file of the kind “audience” first.")
    faces = list(Face.objects.all())
    history = pd.concat(
        recent_histories(faces, MEMORY + MOST_ORIGINS * HORIZON, CONDITIONS), ignore_index=True
    )
    return Records(
        history.astype({"weather": "category", "event": "category"}),
        face_table(faces),
        dict(Creative.objects.values_list("pk", "category")),
        condition_table(Condition.objects.all()),
    )
