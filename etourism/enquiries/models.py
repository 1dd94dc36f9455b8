from etourism.bookings.models import Booking


class TripRequest(Booking):
    """Only so that the bookings made on request have a list of their own. Everything else uses `Booking`."""

    class Meta:
        proxy = True
