import pandas as pd

from billboards.audience.models import AudienceCount


def hours(start, periods, freq="h"):
    return pd.date_range(start, periods=periods, freq=freq, tz="UTC")


def count(face, times, people, **fields):
    """Store a count at each time; `people` is a number, or a function of the face's local time."""
    AudienceCount.objects.bulk_create(
        AudienceCount(face=face, time=time, count=people(local) if callable(people) else people, **fields)
        for time, local in zip(times, times.tz_convert(face.timezone), strict=True)
    )
