"""A role's rights follow from the subject that a model belongs to, so a new model needs no set-up."""

from functools import cache

from django.apps import apps
from django.db import models


class Role(models.TextChoices):
    OWNER = "owner"
    SALES = "sales"
    TRAFFIC = "traffic"
    FINANCE = "finance"
    TRIPS = "trips"
    READ_ONLY = "read_only", "Read-only"


CHANGED_BY: dict[str, tuple[str, ...]] = {
    Role.SALES: (
        "ooh_market.advertisers",
        "ooh_market.contracts",
        "ooh_market.pricing",
        "ooh_market.recommendations",
    ),
    Role.TRAFFIC: ("billboards", "ooh_market.artwork"),
    Role.FINANCE: ("ooh_market.billing", "ooh_market.fulfilment", "waypost.ledger"),
    Role.TRIPS: ("etourism", "waypost.promotions"),
}
SEEN_BY_ALL_STAFF = (
    "billboards",
    "ooh_market",
    "etourism",
    "waypost.jobs",
    "waypost.files",
    "waypost.ledger",
    "waypost.promotions",
)


@cache
def role_allows(role: str, permission: str) -> bool:
    """Whether the role has a permission such as `billboards.change_face`."""
    if role in (Role.OWNER, ""):
        return role == Role.OWNER
    app_label, _, codename = permission.partition(".")
    action, _, model_name = codename.partition("_")
    subjects = SEEN_BY_ALL_STAFF if action == "view" else CHANGED_BY.get(role, ())
    return apps.get_model(app_label, model_name).__module__.startswith(subjects)
