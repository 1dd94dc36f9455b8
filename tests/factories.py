"""Records with sound defaults, so that a test states only what it is about."""

from datetime import timedelta
from itertools import count

from allauth.account.models import EmailAddress
from django.utils import timezone

from billboards.inventory.models import Face
from etourism.catalogue.models import Trip
from ooh_market.advertisers.models import Advertiser, Membership
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import Contract, ContractLine
from waypost.accounts.models import User

PASSWORD = "a long test password"
_numbers = count(1)


def day(offset):
    """So many days from today, in UTC, which is where test faces stand unless they say otherwise."""
    return timezone.now().date() + timedelta(days=offset)


def make_user(advertiser=None, **fields):
    user = User.objects.create_user(
        **{"email": f"user{next(_numbers)}@example.com", "password": PASSWORD} | fields
    )
    EmailAddress.objects.create(user=user, email=user.email, verified=True, primary=True)
    if advertiser:
        Membership.objects.create(user=user, advertiser=advertiser)
    return user


def make_face(**fields):
    return Face.objects.create(**{"code": f"F{next(_numbers)}"} | fields)


def make_screen(**fields):
    return make_face(**{"kind": "digital", "slots": 6} | fields)


def make_advertiser(**fields):
    return Advertiser.objects.create(**{"name": f"Advertiser {next(_numbers)}"} | fields)


def make_contract(face, start, end, advertiser=None, status="booked", contract=None, **line):
    """A contract of one line, which takes the whole face by default."""
    fields = {"reference": f"T-{next(_numbers)}", "status": status} | (contract or {})
    line.setdefault("priced_by", "period" if line.get("price_period") else "term")
    made = Contract.objects.create(advertiser=advertiser or make_advertiser(), **fields)
    save_with_flights(
        [ContractLine(contract=made, face=face, start=start, end=end, **{"slots": face.slots} | line)]
    )
    return made


def make_trip(**fields):
    number = next(_numbers)
    return Trip.objects.create(**{"code": f"T{number}", "name": f"Trip {number}"} | fields)
