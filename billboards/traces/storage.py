"""Trace files: Parquet, with a format version."""

import hashlib
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from django.core.files import File
from django.core.files.storage import default_storage

from billboards.traces.models import TraceFile, vehicle_keys
from waypost.errors import Refusal

FORMAT_KEY, FORMAT_VERSION = b"waypost.traces", 1
SCHEMA = pa.schema(
    {
        "vehicle": pa.int64(),
        "time": pa.int64(),
        "latitude": pa.float32(),
        "longitude": pa.float32(),
        "occupied": pa.bool_(),
    },
    {FORMAT_KEY: str(FORMAT_VERSION)},
)
ROWS_AT_ONCE = 500_000


def write_traces(frames: Iterable[pd.DataFrame]) -> TraceFile | None:
    """Store frames of the `trajectories` fields, one in memory at a time. The record is not yet saved."""
    digest, vehicles, fixes, times = hashlib.sha256(), set(), 0, []
    with tempfile.TemporaryFile() as spool:
        with pq.ParquetWriter(spool, SCHEMA, compression="zstd") as writer:
            for stored in map(_as_stored, frames):
                writer.write_table(pa.Table.from_pandas(stored, SCHEMA, preserve_index=False))
                digest.update(pd.util.hash_pandas_object(stored, index=False).to_numpy().tobytes())
                vehicles.update(stored["vehicle"].unique().tolist())
                fixes += len(stored)
                times += [int(stored["time"].min()), int(stored["time"].max())]
        if not fixes:
            return None
        name = default_storage.save(f"traces/{uuid.uuid4().hex}.parquet", File(spool))
    first, last = (datetime.fromtimestamp(each, UTC) for each in (min(times), max(times)))
    return TraceFile(
        file=name,
        checksum=digest.hexdigest(),
        fixes=fixes,
        vehicles=len(vehicles),
        first_time=first,
        last_time=last,
    )


def _as_stored(frame: pd.DataFrame) -> pd.DataFrame:
    which, names = pd.factorize(frame["vehicle"])
    return (
        frame.reindex(columns=SCHEMA.names)
        .assign(vehicle=vehicle_keys(names)[which], time=frame["time"].dt.as_unit("s").astype(np.int64))
        .astype({"latitude": np.float32, "longitude": np.float32, "occupied": "boolean"})
    )


def read_traces(trace_file: TraceFile) -> Iterator[pd.DataFrame]:
    """Its vehicles, Unix times and coordinates, in parts."""
    try:
        with default_storage.open(str(trace_file.file.name)) as file:
            parquet = pq.ParquetFile(file)
            if int(parquet.schema_arrow.metadata[FORMAT_KEY]) > FORMAT_VERSION:
                raise Refusal(f"The traces from {trace_file} were stored by a newer release.")
            for part in parquet.iter_batches(ROWS_AT_ONCE, columns=SCHEMA.names[:4]):
                yield part.to_pandas()
    except (OSError, pa.ArrowInvalid) as error:
        raise Refusal(
            f"The traces from {trace_file} cannot be read. Delete them, and import them again."
        ) from error
