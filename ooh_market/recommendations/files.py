from collections.abc import Iterator
from datetime import date

import numpy as np

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Advertiser
from ooh_market.recommendations.lists import check_dates
from ooh_market.recommendations.ranking import Recommender
from waypost.files.registry import Export, register

LIST_LENGTH = 10


def export_recommendations(first: date | None, last: date | None) -> Iterator[tuple[str, int, str, float]]:
    """One date alone means that day."""
    faces = list(Face.objects.filter(is_for_sale=True))
    if day := first or last:
        check_dates(day, last or day)
        faces = free_faces(faces, day, last or day)
    return _rows({face.pk: face.code for face in faces})


def _rows(codes: dict[int, str]) -> Iterator[tuple[str, int, str, float]]:
    recommender = Recommender()
    offered = np.isin(recommender.history.face_ids, list(codes))
    for advertiser in Advertiser.objects.exclude(status=Advertiser.Status.DECLINED):
        ranking = recommender.rank(advertiser)
        for rank, row in enumerate(ranking.best_first[offered[ranking.best_first]][:LIST_LENGTH], 1):
            yield advertiser.name, rank, codes[ranking.face_ids[row]], round(float(ranking.chances[row]), 6)


register(
    Export(
        "recommendations",
        ("advertiser", "rank", "face", "score"),
        export_recommendations,
        "ooh_market.view_contract",
        "The best ten faces for each advertiser. With dates, only faces that are free then.",
        sides=["media"],
    )
)
