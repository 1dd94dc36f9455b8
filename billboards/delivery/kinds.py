from typing import Any

from django.utils.module_loading import import_string

from billboards.delivery.models import Play
from waypost.files.cells import Number, Reference, Time
from waypost.files.kinds import Export, Field, Kind, register


def _later(name: str) -> Any:
    """These functions load pandas, which a page that only lists the kinds does not need."""
    return lambda *arguments: import_string(f"billboards.delivery.{name}")(*arguments)


register(
    Kind(
        "plays",
        Play,
        fields=(
            Field(
                "face",
                Reference(kind="faces", creatable=True, defaults={"kind": "digital"}),
                required=True,
                synonyms="face code, screen, display, player, panel, screen id, display name",
                example="LED-001",
            ),
            Field(
                "creative",
                Reference(kind="creatives", creatable=True),
                required=True,
                may_be_empty=True,
                synonyms="creative code, creative id, media, ad, ad copy, content, media name, content id",
                example="SPRING-1",
            ),
            Field(
                "time",
                Time(zone_of="face"),
                required=True,
                synonyms="start, start time, started at, played at, timestamp, date time, date",
                example="2026-03-31 14:00:10",
            ),
            Field(
                "seconds",
                Number(unit="s|secs?|seconds?"),
                required=True,
                synonyms="duration, length, duration seconds, play seconds",
                example="10",
            ),
        ),
        store=_later("importing.store_plays"),
        parts_by=("face", "time"),
        readers=(_later("xibo.read_stats"),),
        export=_later("exporting.play_rows"),
        description="What screens played, one row a play. Xibo's stats.csv is recognised.",
    )
)
register(
    Export(
        "delivery",
        ("face", "date", "creative", "plays", "seconds", "impressions"),
        _later("exporting.delivery_rows"),
        "billboards.view_dailydelivery",
        "Plays, airtime and impressions by face, local day and creative.",
    )
)
