import time
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal

from billboards.inventory.models import Face
from ooh_market.pricing import bulk
from ooh_market.pricing.models import DatedRate
from ooh_market.pricing.quotes import PriceList
from waypost.core.models import Installation

PERIOD = timedelta(weeks=4)


def measure(count: int) -> dict[str, float]:
    (installation := Installation()).save()
    today = installation.today()
    faces = Face.objects.bulk_create(
        Face(code=f"F{each}", rate=300 + each % 200 * 10) for each in range(count)
    )
    DatedRate.objects.bulk_create(
        DatedRate(
            face=face,
            first_day=today + number * PERIOD,
            last_day=today + (number + 1) * PERIOD - timedelta(days=1),
            amount=300 + (face.pk * (number + 1)) % 397 * 5,
            period=face.rate_period,
        )
        for face in faces
        for number in range(13)
    )
    rise = bulk.BulkChange(bulk.How.PERCENT, Decimal(5), today + PERIOD, round_to=Decimal(5))
    version, first = bulk.preview(rise).version, today + timedelta(weeks=6)
    return {
        "preview_cpu_seconds": _cpu(lambda: bulk.preview(rise)),
        "confirm_cpu_seconds": _cpu(lambda: bulk.confirm(rise, version, by=None)),
        "price_all_cpu_seconds": _cpu(lambda: PriceList().costs(faces, first, first + PERIOD)),
    }


def _cpu(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
