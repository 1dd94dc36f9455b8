"""The operator's decisions about advertisers."""

from django.db import transaction

from billboards.creatives.models import Creative
from billboards.occupancy.models import Flight
from ooh_market.advertisers.models import Advertiser, Invitation, Membership
from ooh_market.contracts import holds
from ooh_market.contracts.flights import update_flights
from ooh_market.contracts.models import Contract
from ooh_market.contracts.plans import lock_advertiser
from ooh_market.pricing.models import Discount
from waypost.accounts.models import User
from waypost.core import mail
from waypost.errors import Refusal


@transaction.atomic
def approve(advertiser: Advertiser) -> None:
    _decide(advertiser, Advertiser.Status.APPROVED)


@transaction.atomic
def decline(advertiser: Advertiser, *, by: User | None) -> None:
    """Shut its users out, and free what it holds. What it has booked stays."""
    _decide(advertiser, Advertiser.Status.DECLINED)
    for contract in advertiser.contracts.requested() | advertiser.contracts.on_hold():
        holds.decline(contract, by=by)


@transaction.atomic
def merge(duplicate: Advertiser, into: Advertiser) -> None:
    """Move the duplicate's users and business over, and delete it. Its users then see all of both."""
    if duplicate == into:
        raise Refusal("Choose another advertiser to merge it into.")
    for advertiser in sorted([duplicate, into], key=lambda each: each.pk):
        lock_advertiser(advertiser)
    duplicate.invitations.filter(email__in=into.invitations.values("email")).delete()
    discounts = Discount.objects.filter(advertiser=duplicate)
    records: list[Contract | Invitation | Discount] = [
        *duplicate.contracts.all(),
        *duplicate.invitations.all(),
        *discounts,
    ]
    for record in records:
        record.advertiser = into
        record.save(update_fields=["advertiser"])
    for membership in duplicate.memberships.order_by("pk"):
        membership.delete()  # they join anew, and so cannot remove those who were there before
        Membership.objects.create(user=membership.user, advertiser=into)
    Creative.objects.filter(owner=duplicate.owner_key).update(owner=into.owner_key)
    Flight.objects.filter(owner=duplicate.owner_key).update(owner=into.owner_key)
    into.industry = into.industry or duplicate.industry
    into.postal_address = into.postal_address or duplicate.postal_address
    if into.latitude is None and (duplicate.is_door_known or not into.is_door_known):
        into.latitude, into.longitude = duplicate.latitude, duplicate.longitude
    into.save()
    duplicate.delete()
    update_flights(into)


def _decide(advertiser: Advertiser, status: str) -> None:
    lock_advertiser(advertiser)
    if advertiser.status != status:
        advertiser.status = status
        advertiser.save()
        mail.send(
            advertiser.email_addresses(), "ooh_market/advertisers/mail/decided.txt", advertiser=advertiser
        )
