from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from django.db.models import CharField, Q, Value
from django.db.models.functions import Coalesce, NullIf

from billboards.estate.files import FACE_HEADERS
from billboards.estate.trade_words import RATE_HEADERS
from ooh_market.contracts.models import Contract, ContractLine, Cycle
from ooh_market.imports import creatives  # noqa: F401  (it registers its kind)
from ooh_market.imports.advertisers import ADVERTISER_HEADERS
from ooh_market.imports.parties import Name, Percent
from ooh_market.imports.rows import (
    CANCELLED_HEADER,
    CYCLE_WORDS,
    TERM,
    ContractStatus,
    HowBilled,
    PricePeriod,
    Share,
    price_period_in,
)
from ooh_market.imports.storing import STATUSES, check_contracts, store_contracts
from waypost.files.cells import Choice, Code, Date, Integer, Money, Reference, Text
from waypost.files.registry import Field, Kind, register

UNTIL_FURTHER_NOTICE = Date(
    ("tfn", "t.f.n.", "ufn", "open", "open-ended", "ongoing", "until further notice", "till further notice"),
    "a date like 2026-03-31, or nothing, TFN or open for until further notice",
)


def export_contracts(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    lines = ContractLine.objects.filter(
        Q(end=None) | Q(end__gte=first or date.min),
        start__lte=last or date.max,
        contract__status__in=STATUSES,
        cpm=None,  # the file has no way to say that screens share a goal
    )
    return (
        lines.order_by("contract", "pk")
        .values_list(
            "contract__advertiser__name",
            "face__code",
            "start",
            "end",
            "contract__reference",
            "contract__advertiser__industry",
            "slots",
            "price",
            "contract__status",
            "contract__billed_through",
            Value(None, CharField()),  # the slots give the share
            Coalesce(NullIf("price_period", Value("")), Value(TERM)),
            "contract__agency__name",
            "contract__commission_percent",
            "contract__po",
            "contract__rep__name",
            "contract__billing",
            "contract__cycle",
        )
        .iterator()
    )


register(
    Kind(
        "contracts",
        Contract,
        (
            Field("advertiser", Code(200), True, ADVERTISER_HEADERS, "Example Bakery"),
            Field(
                "face",
                Reference(kind="faces", creatable=True),
                True,
                f"{FACE_HEADERS}, site, station, code",
                "12B",
            ),
            Field(
                "start",
                Date(),
                True,
                "start date, starts, from, date from, first day, flight start, flight from, "
                "begin, beginn, von, début",
                "2026-03-02",
            ),
            Field(
                "end",
                UNTIL_FURTHER_NOTICE,
                True,
                "end date, ends, to, date to, until, last day, flight end, flight to, expiry, ende, bis, fin",
                "2026-03-29",
                may_be_empty=True,
            ),
            Field(
                "reference",
                Code(),
                synonyms="ref, contract, contract id, contract no, contract number, contract #, contract "
                "ref, order, "
                "order id, order no, order number, order #, booking ref, booking id, id",
                example="C-1001",
            ),
            Field("industry", Text(100), synonyms="sector, category, branche", example="Coffee"),
            Field(
                "slots",
                Integer(1, 120),
                synonyms="spots, no of slots, number of slots, # slots, slots booked, spots per loop",
                example="1",
                looks_like=r"\b(slots?|flips?|loop positions?)\b",
            ),
            Field(
                "price",
                Money(),
                synonyms=f"total price, amount, contract value, total, value, preis, prix, {RATE_HEADERS}",
                example="3800.00",
                implies=price_period_in,
                looks_like=r"^(?!.*(production|install|print|tax|vat|commission|discount)).*\b(price|amount|cost|rate|revenue|net|gross|spend)\b",
            ),
            Field(
                "status",
                ContractStatus(
                    STATUSES,
                    booked="confirmed, sold, signed, active, live, completed",
                    hold="on hold, held, option, reserved",
                    cancelled="canceled, void",
                ),
                synonyms="contract status",
                example="booked",
                looks_like=rf"\b(status|state|stage)\b|{CANCELLED_HEADER}",
            ),
            Field(
                "billed_through",
                Date(),
                synonyms="billed thru, billed to, billed until, invoiced through, invoiced to",
                looks_like=r"\b(billed|invoiced)\b.*\b(date|until|till|to|through|thru)\b|last (bill|invoic)",
            ),
            Field(
                "share",
                Share(),
                synonyms="share of voice, sov, share of time, sot, share of loop, loop share, screen share",
                looks_like=r"^(?!.*(revenue|agency|landlord)).*\b(share|sov|sot|voice|anteil)\b",
            ),
            Field(
                "price_period",
                PricePeriod(),
                synonyms="rate period, price per, rate per, per, price basis, rate basis",
            ),
            Field("agency", Name(200), synonyms="agency name, media agency, buying agency, agentur, agence"),
            Field(
                "commission",
                Percent(),
                synonyms="commission %, commission percent, commission rate, agency commission, "
                "agency commission %, agency %, comm %, ae provision",
            ),
            Field("po", Text(100), synonyms="po number, po no, po #, purchase order, purchase order number"),
            Field(
                "rep",
                Name(200),
                synonyms="sales rep, salesperson, sales person, account executive, account manager, sold by",
            ),
            Field("billing", HowBilled(), synonyms="billing method, billing type"),
            Field("cycle", Choice(Cycle, **CYCLE_WORDS), synonyms="billing cycle, invoice cycle"),
        ),
        store_contracts,
        check=check_contracts,
        parts_by=("turn",),
        row_weight=20,
        together="reference",
        export=export_contracts,
        description="What is sold, and what was. Rows with one reference are one contract.",
        api_area="sales",
    )
)
