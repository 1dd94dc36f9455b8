from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from billboards.estate.files import FACE_HEADERS
from ooh_market.sites.importing import store_costs, store_leases, store_permits
from ooh_market.sites.models import Cost, Lease, Permit
from waypost.files.cells import NO_VALUE, Choice, Code, Date, Money, Number, Reference, Tags, Text
from waypost.files.registry import Field, Kind, register

Rows = Iterable[Sequence[Any]]
FACE = Field("face", Reference(kind="faces"), True, f"{FACE_HEADERS}, site", "12B")
PERCENT = Number(0, 100, "%|percent|pct")
NO_END = Date(
    (*NO_VALUE, "tfn", "open", "ongoing", "rolling", "never", "perpetual", "until further notice"),
    "a date like 2030-12-31, or nothing if there is no end",
)

LEASE_FIELDS = (
    Field(
        "code", Code(), True, "lease, lease code, lease id, lease no, lease number, lease #, ref, id", "L-12"
    ),
    Field("landlord", Code(200), True, "lessor, landlord name, landowner, owner, payee", "Example Estates"),
    FACE,
    Field(
        "start", Date(), True, "start date, lease start, from, commencement, commencement date", "2026-01-01"
    ),
    Field(
        "end",
        NO_END,
        synonyms="end date, lease end, to, until, expires, expiry, expiry date, expiration, expiration date",
        example="2030-12-31",
        looks_like=r"\b(ends?|expir\w*|terminat\w*)\b",
    ),
    Field(
        "annual_rent",
        Money(),
        synonyms="yearly rent, rent per year, rent a year, rent pa, rent p a, annual base rent, "
        "monthly rent, rent per month, quarterly rent, weekly rent, rent",
        example="12000.00",
        looks_like=r"\b(rent|minimum|guarantee)\b",
    ),
    Field(
        "share",
        PERCENT,
        synonyms="revenue share, rev share, share of revenue, percent of revenue, percentage rent",
        example="20",
        looks_like=r"\b(share|percent\w*)\b",
    ),
    Field(
        "rule",
        Choice(
            Lease.Rule,
            sum="both, added, plus, both added",
            greater="greater of, the greater, greater of the two, the greater of the two, higher, max",
        ),
        synonyms="rent rule, rent type, rent basis",
        example="greater",
    ),
    Field(
        "yearly_rise",
        PERCENT,
        synonyms="annual rise, annual increase, yearly increase, escalator, escalation, uplift",
        example="3",
        looks_like=r"\b(rise|increase|escalat\w*)\b",
    ),
    Field(
        "notice_by", Date(), synonyms="notice date, notice, notice deadline, renew by", example="2030-06-30"
    ),
    Field("paid_through", Date(), synonyms="paid thru, paid to, paid until", looks_like=r"\bpaid\b"),
    Field("banned_categories", Tags(), synonyms="banned, bans, prohibited, prohibited categories"),
)
PERMIT_FIELDS = (
    Field(
        "code",
        Code(),
        True,
        "permit, permit code, permit id, permit no, permit number, permit #, licence, license, id",
        "P-2041",
    ),
    FACE,
    Field(
        "authority", Text(200), synonyms="issuer, issued by, jurisdiction, agency", example="City planning"
    ),
    Field(
        "expires",
        NO_END,
        synonyms="expiry, expiry date, expiration, expiration date, valid until, valid to, end, end date",
        example="2030-12-31",
        looks_like=r"\b(expir\w*|renewal|valid)\b",
    ),
    Field("annual_fee", Money(), synonyms="yearly fee, fee per year, renewal fee, fee", example="120.00"),
)
COST_FIELDS = (
    FACE,
    Field("date", Date(), True, "day, invoice date, bill date, paid on", "2026-03-02"),
    Field("amount", Money(minimum=1 - 10**12), True, "cost, net, net amount, total, value", "84.20"),
    Field("kind", Text(100), synonyms="type, category, cost type, expense, description", example="power"),
    Field("reference", Text(100), synonyms="ref, invoice, invoice no, invoice number, invoice #, bill no"),
)


def export_leases(first: date | None, last: date | None) -> Rows:
    leases = Lease.objects.filter(start__lte=last or date.max).exclude(end__lt=first or date.min)
    paths = {"landlord": "landlord__name", "face": "faces__code"}
    columns = [paths.get(field.name, field.name) for field in LEASE_FIELDS]
    rows = leases.order_by("code", "faces__code").values_list(*columns)
    return ((*row, "; ".join(banned)) for *row, banned in rows.iterator())


def export_permits(first: date | None, last: date | None) -> Rows:
    permits = Permit.objects.order_by("code", "faces__code")
    return permits.values_list("code", "faces__code", "authority", "expires", "annual_fee").iterator()


def export_costs(first: date | None, last: date | None) -> Rows:
    costs = Cost.objects.filter(date__range=(first or date.min, last or date.max)).order_by("date", "pk")
    return costs.values_list("face__code", "date", "amount", "kind", "reference").iterator()


for kind in (
    Kind(
        "leases",
        Lease,
        LEASE_FIELDS,
        store_leases,
        key=("code", "face"),
        together="code",
        export=export_leases,
        description="What you pay for your sites. Rows with one code are one lease.",
        api_area="sites",
    ),
    Kind(
        "permits",
        Permit,
        PERMIT_FIELDS,
        store_permits,
        key=("code", "face"),
        together="code",
        export=export_permits,
        description="Who allows each face to stand, and until when.",
        api_area="sites",
    ),
    Kind(
        "costs",
        Cost,
        COST_FIELDS,
        store_costs,
        export=export_costs,
        description="What each face costs besides rent: power, printing, repairs.",
        api_area="sites",
    ),
):
    register(kind)
