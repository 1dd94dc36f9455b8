"""Each figure is CPU time, of the process and of those that it starts."""

from datetime import timedelta
from decimal import Decimal
from io import BytesIO

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from benchmarks.timing import timed
from billboards.inventory.models import Face, FacePhoto
from billboards.occupancy.models import Reservation
from ooh_market.advertisers.models import Advertiser
from ooh_market.briefs import answering
from ooh_market.briefs.avails import avails, laid_out
from ooh_market.briefs.columns import USUAL
from ooh_market.briefs.models import Brief
from ooh_market.contracts.proposals import proposal_pdf
from waypost.core.models import Installation
from waypost.files.exporting import export_table
from waypost.files.writing import csv_chunks, download

PHOTO_PIXELS, PHOTOS_A_FACE, PLACES = (2000, 1500), 3, 200


def measure(face_count: int, proposed: int) -> dict[str, float]:
    random = np.random.default_rng(0)
    brief = _fill(face_count, random)
    dates = brief.first, brief.last

    def workbook() -> None:
        rows = avails(list(Face.objects.all()), *dates, brief.advertiser, brief.agency, brief.points)
        download("avails", "xlsx", [column.heading for column in USUAL], laid_out(rows, USUAL)).close()

    free = [each.face.pk for each in answering.matches(brief) if each.is_bookable]
    faces = list(Face.objects.filter(pk__in=free[:proposed]))
    _photograph(faces, random)
    plan = answering.make_plan(brief, faces)
    return {
        "avails_workbook_seconds": timed(workbook).cpu,
        "avails_csv_seconds": timed(lambda: list(csv_chunks(*export_table("avails", *dates)))).cpu,
        "three_plans_seconds": timed(lambda: answering.options(brief, answering.matches(brief))).cpu,
        "proposal_with_new_photos_seconds": timed(lambda: proposal_pdf(plan)).cpu,
        "proposal_seconds": timed(lambda: proposal_pdf(plan)).cpu,
        "proposal_megabytes": len(proposal_pdf(plan)) / 1e6,
    }


def _fill(face_count: int, random: np.random.Generator) -> Brief:
    """Half of the faces are taken on some of the brief's days."""
    first = Installation.current().today() + timedelta(days=30)
    faces = Face.objects.bulk_create(
        Face(
            code=f"F{number:05}",
            name=f"{number} Example Street",
            area=f"Area {number % 40}",
            size="48 x 14 ft",
            latitude=37.5 + random.random() / 2,
            longitude=-122.5 + random.random() / 2,
            rate=Decimal(int(random.integers(100, 2000))),
            weekly_impressions=int(random.integers(10_000, 500_000)),
        )
        for number in range(face_count)
    )
    starts = (first + timedelta(days=int(offset)) for offset in random.integers(-20, 28, face_count))
    Reservation.objects.bulk_create(
        Reservation(face=face, slots=1, kind="contract", start=start, end=start + timedelta(days=27))
        for face, start in zip(faces[::2], starts, strict=False)
    )
    return Brief.objects.create(
        advertiser=Advertiser.objects.create(name="Client"),
        agency=Advertiser.objects.create(name="Agency", is_agency=True, commission_percent=Decimal(15)),
        first=first,
        last=first + timedelta(days=27),
        budget=Decimal(200_000),
        places="\n".join(f"{37.5 + y:.5f}, {-122.5 + x:.5f}" for y, x in random.random((PLACES, 2)) / 2),
        within_km=50,
    )


def _photograph(faces: list[Face], random: np.random.Generator) -> None:
    """Every photo differs, or the PDF would hold only one."""
    scene = Image.fromarray(random.integers(0, 256, (45, 60, 3), np.uint8)).resize(PHOTO_PIXELS)
    for face in faces:
        for view in range(PHOTOS_A_FACE):
            scene.paste(tuple(random.integers(0, 256, 3).tolist()), (0, 0, 200, 200))
            scene.save(saved := BytesIO(), "jpeg", quality=85)
            name = default_storage.save(f"faces/{face.pk}-{view}.jpg", ContentFile(saved.getvalue()))
            FacePhoto.objects.create(face=face, photo=name)
