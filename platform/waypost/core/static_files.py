from functools import cached_property, lru_cache
from typing import Any

from django.contrib.staticfiles.storage import StaticFilesStorage


class Storage(StaticFilesStorage):
    """Works out each address once, since every page asks for several."""

    @cached_property
    def url(self) -> Any:
        return lru_cache(maxsize=1024)(super().url)
