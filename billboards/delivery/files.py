from typing import Any

from django.utils.module_loading import import_string

from billboards.delivery.models import Play
from waypost.files.cells import Count, Reference, Seconds, Time
from waypost.files.registry import Export, Field, Kind, register

MOST_IN_A_ROW = 86_400  # one a second, in a row that adds up a day


def _later(name: str) -> Any:
    """These functions load pandas, which a page that only lists the kinds does not need."""
    return lambda *arguments: import_string(f"billboards.delivery.{name}")(*arguments)


class Named(Reference):
    """Xibo writes “Not Found” for a display or a medium that was deleted."""

    no_value = ("not found",)  # type: ignore[assignment]


register(
    Kind(
        "plays",
        Play,
        fields=(
            Field(
                "face",
                Named(kind="faces", creatable=True, defaults={"kind": "digital"}),
                required=True,
                may_be_empty=True,
                synonyms="face code, screen, display, player, panel, screen id, display name",
                example="LED-001",
            ),
            Field(
                "creative",
                Named(kind="creatives", creatable=True),
                required=True,
                may_be_empty=True,
                synonyms="creative code, creative id, media, ad, ad copy, content, media name, content id",
                example="SPRING-01",
            ),
            Field(
                "time",
                Time(zone_of="face"),
                required=True,
                synonyms="start, start time, started at, played at, timestamp, date time, date, day, "
                "hour, period start, start time *, time *, timestamp *, "
                "start utc, start gmt, start local, played at *, date time *",
                example="2026-03-31 14:00:10",
            ),
            Field(
                "seconds",
                Seconds(),
                synonyms="duration, length, play seconds, spot length, duration *, length *, play duration*, "
                "play length*, milliseconds",
                example="10",
            ),
            Field(
                "count",
                Count(maximum=MOST_IN_A_ROW),
                synonyms="plays, play count, number of plays, no of plays, # plays, total plays, "
                "times played, playouts, showings, spots played, ad plays, total spots, spot count",
                looks_like=r"\b(count|plays|spots|showings|playouts|playbacks|qty|quantity|repeats|repetitions"
                r"|airings|insertions|occurrences|anzahl|einblendungen|passages|diffusions|pases"
                r"|reproducciones)\b|^(total|times|times shown|played|number|frequency)$",
                example="1",
            ),
            Field(
                "total_seconds", Seconds(), synonyms="total duration*, total time, total play time, airtime"
            ),
            Field("period_end", Time(zone_of="face")),
        ),
        store=_later("importing.store_plays"),
        parts_by=("face", "time"),
        streams=True,
        adapt=_later("xibo.media_rows"),
        check=_later("logs.check_log"),
        export=_later("exporting.play_rows"),
        description="What screens played, a row for each play, hour or day. Xibo's stats.csv is recognised.",
        api_area="playout",
    )
)
register(
    Export(
        "delivery",
        ("face", "date", "creative", "plays", "seconds", "impressions"),
        _later("exporting.delivery_rows"),
        "billboards.view_dailydelivery",
        "Plays, airtime and impressions by face, local day and creative.",
        sides=["media"],
    )
)
