from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from etourism.privacy.identity import Visit
from etourism.site.visits import arrive_from_outside
from waypost.core.limits import within_limit
from waypost.promotions.models import Promotion, source_of


@require_safe
def scan(request: HttpRequest, token: str) -> HttpResponse:
    promotion = get_object_or_404(Promotion.objects.select_related("trip"), token=token)
    visit = Visit.of(request)
    # Once an hour from an address, so that one phone cannot steer the screens.
    if visit.is_person and visit.is_personalised and within_limit(f"scan:{token}:{visit.address}", 1, 3600):
        Promotion.objects.filter(pk=promotion.pk).update(scans=F("scans") + 1)
    return arrive_from_outside(request, promotion.trip, source_of(promotion.face_id, promotion.trip_id))
