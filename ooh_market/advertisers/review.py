"""The operator's decisions about advertisers."""

from django.db import transaction

from billboards.creatives.models import Creative
from billboards.occupancy.models import Flight
from ooh_market.accounting.models import TaxDetails
from ooh_market.advertisers.models import Advertiser, Invitation, Membership
from ooh_market.contracts import holds
from ooh_market.contracts.flights import update_flights
from ooh_market.contracts.models import Contract
from ooh_market.contracts.plans import lock_advertiser
from ooh_market.pricing.models import Discount
from waypost.accounts.models import User
from waypost.core import mail
from waypost.errors import Refusal
from waypost.ledger.posting import merge_parties

FOLLOW_A_MERGE = ("Brief", "LikelyBuyer", "Wait", "Invoice", "Receipt", "Buyer")


@transaction.atomic
def approve(advertiser: Advertiser) -> None:
    _decide(advertiser, Advertiser.Status.APPROVED)


@transaction.atomic
def decline(advertiser: Advertiser, *, by: User | None) -> None:
    """Shut its users out, and free what it holds. What it has booked stays."""
    _decide(advertiser, Advertiser.Status.DECLINED)
    theirs = advertiser.contracts.all() | advertiser.agency_contracts.all()
    for contract in theirs.requested() | theirs.on_hold():
        holds.decline(contract, by=by)


@transaction.atomic
def merge(duplicate: Advertiser, into: Advertiser) -> None:
    """Move the duplicate's users and business over, and delete it. Its users then see all of both."""
    if duplicate == into:
        raise Refusal("Choose another advertiser to merge it into.")
    for advertiser in sorted([duplicate, into], key=lambda each: each.pk):
        lock_advertiser(advertiser)
    if duplicate.is_agency != into.is_agency:
        raise Refusal("One of the two is an agency, and the other is not. Change that first.")
    duplicate.contacts.exclude(email__in=into.contacts.values("email")).update(advertiser=into)
    for relation in Advertiser._meta.related_objects:
        if relation.field.name == "agency" or relation.related_model.__name__ in FOLLOW_A_MERGE:
            moving = relation.related_model._base_manager.filter(**{relation.field.name: duplicate})
            moving.update(**{relation.field.name: into})
    duplicate.former_agencies.update(client=into)
    if duplicate.agency_id and into.agency_id not in (None, duplicate.agency_id):
        into.former_agencies.create(agency_id=duplicate.agency_id)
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
    into.former_names += duplicate.former_names + [duplicate.name] * (not duplicate.signed_up)
    into.industry = into.industry or duplicate.industry
    into.agency_id, into.rep_id = into.agency_id or duplicate.agency_id, into.rep_id or duplicate.rep_id
    into.postal_address = into.postal_address or duplicate.postal_address
    if into.latitude is None and (duplicate.is_door_known or not into.is_door_known):
        into.latitude, into.longitude = duplicate.latitude, duplicate.longitude
    into.credit_limit = duplicate.credit_limit if into.credit_limit is None else into.credit_limit
    into.payment_days = duplicate.payment_days if into.payment_days is None else into.payment_days
    into.has_one_invoice |= duplicate.has_one_invoice
    into.save()
    if not TaxDetails.objects.filter(payer=into).exists():
        TaxDetails.objects.filter(payer=duplicate).update(payer=into)
    update_flights(into)
    merge_parties(duplicate, into)  # last, since it locks the books
    duplicate.delete()


def _decide(advertiser: Advertiser, status: str) -> None:
    lock_advertiser(advertiser)
    if advertiser.status != status:
        advertiser.status = status
        advertiser.save()
        mail.send(
            advertiser.email_addresses(), "ooh_market/advertisers/mail/decided.txt", advertiser=advertiser
        )
