from etourism.bookings.models import Booking
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Trip requests",
        200,
        icon="map",
        records=lambda _: Booking.objects.waiting().select_related("trip"),
        item=lambda request: (f"{request.trip}, for {request.party_size}", at("trip_request", request.pk)),
        page=at("etourism_triprequest_changelist"),
    )
]
