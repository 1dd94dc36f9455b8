"""Faces that stand at one point share a site."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from billboards.inventory.models import Face, Site
from waypost.core.sql import take_turn

PLACES = 5  # of a degree, which is about a metre
Point = tuple[float, float]


@transaction.atomic
def group_into_sites(moved: Collection[int] = ()) -> None:
    """Give a site to each face on the map that lacks one, and look again at those whose ids are `moved`."""
    take_turn("sites")
    rows: Any = Face.objects.mapped().values_list("pk", "site", "latitude", "longitude", "name", "code")
    sites: dict[Point, Site] = {}
    in_use, waiting = set(), []
    for pk, site_id, latitude, longitude, name, code in rows:
        point = round(latitude, PLACES), round(longitude, PLACES)
        if site_id and pk not in moved:
            sites.setdefault(point, Site(pk=site_id))
            in_use.add(site_id)
        else:
            waiting.append((pk, site_id, point, name or code))
    for _, site_id, point, name in waiting:
        if point not in sites:  # a site moves with its faces, unless some stay behind
            sites[point] = Site(pk=site_id) if site_id and site_id not in in_use else Site(name=name)
            in_use.add(site_id)
    Site.objects.bulk_create([site for site in sites.values() if not site.pk])
    placed = [Face(pk=pk, site_id=sites[point].pk) for pk, _, point, _ in waiting]
    Face.objects.bulk_update(placed, ["site"], batch_size=200)
    Site.objects.filter(pk__in={site_id for _, site_id, _, _ in waiting}, faces=None, notes="").delete()
