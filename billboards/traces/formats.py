"""The research formats of traces. Each reader gives None for a file that is not its own."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from waypost.files.reading.archives import Member

LINES_AT_ONCE = 200_000
NUMBER = r"-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
CAB_LINE = (
    rf"^\s*(?P<latitude>{NUMBER}) +(?P<longitude>{NUMBER}) +(?P<occupied>[01]) +(?P<time>\d{{9,10}})\s*$"
)
ROME_LINE = (
    rf"^(?P<vehicle>[^;]{{1,100}});(?P<time>\d{{4}}-[^;]+);"
    rf"POINT\((?P<latitude>{NUMBER}) (?P<longitude>{NUMBER})\)\s*$"
)
GEOLIFE_LINE = (
    rf"^(?P<latitude>{NUMBER}),(?P<longitude>{NUMBER}),[^,]*,[^,]*,[^,]*,(?P<time>[\d-]+,[\d:]+)\s*$"
)
GEOLIFE_HEADER_LINES = 6


def read_cabspotting(member: "Member") -> "Iterable[pd.DataFrame] | None":
    """A file a cab, named `new_<cab>.txt`, of `latitude longitude occupied unixtime`."""
    if member.head.startswith((b"<cab id=", b"Cab mobility traces")):
        return []  # the archive's index and README
    return _cab_frames(member) if _starts_like(member, CAB_LINE) else None


def read_rome(member: "Member") -> "Iterable[pd.DataFrame] | None":
    """`id;time with offset;POINT(latitude longitude)`, which is not the usual order in a POINT."""
    return _rome_frames(member) if _starts_like(member, ROME_LINE) else None


def read_geolife(member: "Member") -> "Iterable[pd.DataFrame] | None":
    """`<person>/Trajectory/<start>.plt`, in GMT."""
    if member.head.startswith(b"Start Time\tEnd Time\tTransportation Mode"):
        return []  # a person's labels.txt
    return _geolife_frames(member) if member.suffix == ".plt" else None


def _cab_frames(member: "Member") -> "Iterator[pd.DataFrame]":
    import pandas as pd

    cab = PurePosixPath(member.name).stem.removeprefix("new_")
    for frame in _matches(member, CAB_LINE):
        time = pd.to_datetime(frame["time"].astype("Int64"), unit="s", utc=True).dt.as_unit("us")
        yield frame.assign(vehicle=cab, time=time, occupied=frame["occupied"] == "1")


def _rome_frames(member: "Member") -> "Iterator[pd.DataFrame]":
    for frame in _matches(member, ROME_LINE):
        yield frame.assign(time=_times(frame["time"]))


def _geolife_frames(member: "Member") -> "Iterator[pd.DataFrame]":
    path = PurePosixPath(member.name)
    person = next((folder for folder in reversed(path.parent.parts) if folder != "Trajectory"), path.stem)
    for frame in _matches(member, GEOLIFE_LINE, GEOLIFE_HEADER_LINES):
        yield frame.assign(vehicle=person, time=_times(frame["time"].str.replace(",", " ")))


def _times(texts: "pd.Series") -> "pd.Series":
    import pandas as pd

    return pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")


def _starts_like(member: "Member", pattern: str) -> bool:
    return any(
        re.match(pattern, line) for line in member.head.decode("utf-8-sig", "replace").splitlines()[:3]
    )


def _matches(member: "Member", pattern: str, skipped: int = 0) -> "Iterator[pd.DataFrame]":
    """The pattern's groups by line number. A line that does not match is all missing, and so is reported."""
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    lines = islice(io.TextIOWrapper(member.stream, "utf-8-sig", "replace"), skipped, None)
    while part := list(islice(lines, LINES_AT_ONCE)):
        texts = pc.utf8_trim_whitespace(pa.array(part))
        groups = pa.Table.from_struct_array(pc.extract_regex(texts, pattern))
        frame = groups.to_pandas().set_axis(pd.RangeIndex(skipped + 1, skipped + 1 + len(part)))
        coordinates = {name: groups[name].cast(pa.float64()).to_numpy() for name in ("latitude", "longitude")}
        yield frame.assign(**coordinates)[pc.not_equal(texts, "").to_numpy(zero_copy_only=False)]
        skipped += len(part)
