from ooh_market.sites.notices import leases_to_see, next_date, permits_to_see
from ooh_market.sites.restrictions import flights_against_bans
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Leases to renew or end",
        460,
        icon="calendar-clock",
        records=lambda _: leases_to_see(),
        item=lambda lease: (f"{lease.code}: {next_date(lease)}", at("ooh_market_lease_change", lease.pk)),
        page=at("ooh_market_lease_changelist", due="1"),
    ),
    Chore(
        "Permits to renew",
        465,
        icon="stamp",
        records=lambda _: permits_to_see(),
        item=lambda permit: (
            f"{permit.code}: {next_date(permit)}",
            at("ooh_market_permit_change", permit.pk),
        ),
        page=at("ooh_market_permit_changelist", due="1"),
    ),
    Chore(
        "Sold against a lease's ban",
        160,
        icon="ban",
        records=lambda _: flights_against_bans(),
        item=lambda flight: (
            f"{flight.reservation.face.code}: {flight}",
            at("reservation_holder", flight.reservation_id),
        ),
        page=at("ooh_market_lease_changelist", bans="1"),
    ),
]
