"""The pages that Finance opens most, on books that hold every day's revenue since going live."""

import re

from django.db.models import Count

from benchmarks.timing import Seconds
from benchmarks.web.pages import client_of, time_page
from ooh_market.billing import previews
from waypost.accounts.models import User
from waypost.demo.logins import OPERATOR
from waypost.ledger.models import Leg


def time_books(only: str = "") -> dict[str, Seconds]:
    """The party is the one with the most entries."""
    previews.store_preview(previews.usual_through())
    party, _ = Leg.objects.values_list("party").annotate(legs=Count("pk")).order_by("-legs")[0]
    staff = client_of(User.objects.get(email=OPERATOR.email))
    paths = {
        "billing_run": "/admin/billing/",
        "trial_balance": "/admin/trial-balance/",
        "party_balance": f"/admin/ledger/?party={party}",
    }
    return {name: time_page(staff, path) for name, path in paths.items() if re.search(only, name)}
