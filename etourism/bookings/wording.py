"""Prices and terms as travellers read them."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.utils.formats import date_format, number_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from etourism.bookings.quotes import Line, tax_in, total
from etourism.catalogue.models import Terms


def price_summary(lines: list[Line], tax_percent: Decimal, terms: Terms, day: date | None) -> dict[str, Any]:
    """What `summary.html` shows."""
    price = total(lines)
    return {
        "lines": lines,
        "total": price,
        "tax": price and tax_in(price, tax_percent),
        "tax_percent": number_format(tax_percent.normalize()),
        "terms": cancellation_terms(terms, day),
    }


def cancellation_terms(terms: Terms, day: date | None) -> list[str]:
    """In dates where the day is known, leaving out what has passed."""
    fee = terms.cancellation_percent if terms.free_cancellation_days > (terms.no_refund_days or 0) else 0
    if not fee and not terms.no_refund_days:
        return [_("Free cancellation until the trip starts.")]
    today = terms.today()
    steps = [
        (
            terms.free_cancellation_days if fee else terms.no_refund_days or 0,
            _("Free cancellation until %(when)s."),
        ),
    ]
    if fee and terms.no_refund_days:
        steps.append((terms.no_refund_days, _("A fee of %(fee)s%% if you cancel by %(when)s.")))
    sentences = [
        text % {"fee": fee, "when": _before(day, days)}
        for days, text in steps
        if day is None or day - timedelta(days=days) >= today
    ]
    if terms.no_refund_days or fee == 100:
        last = _("After that there is no refund.") if sentences else _("There is no refund if you cancel.")
    else:
        last = (_("After that the fee is %s%%.") if sentences else _("The fee is %s%% if you cancel.")) % fee
    return [*sentences, last]


def _before(day: date | None, days: int) -> str:
    if day:
        # Translators: a date format, with any word that a date needs after "until".
        return date_format(day - timedelta(days=days), pgettext("deadline", "j M Y"))
    return ngettext("%d day before the trip", "%d days before the trip", days) % days
