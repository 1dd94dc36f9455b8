"""What a traveller takes away: the ticket's code, a calendar entry and a receipt."""

from datetime import UTC, datetime, timedelta

import segno
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from icalendar import Calendar, Event

from etourism.bookings.models import ENDED, Booking
from waypost.core.languages import in_main_language
from waypost.core.mail import absolute_url
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.pdf import Document


def ticket_code(booking: Booking) -> SafeString:
    """It holds the reference, not the private link, so that a photo of a ticket cannot cancel it."""
    with in_main_language():  # the guide's phone sends its cookie only to that address
        address = absolute_url(reverse("trips:scan_ticket", args=[booking.reference]))
    return mark_safe(segno.make_qr(address, error="m").svg_inline(omitsize=True, light="#fff"))


def calendar_entry(booking: Booking) -> bytes:
    """Its id stays when the date changes, so that a calendar replaces the old entry."""
    assert booking.date
    trip, event, now = booking.trip, Event(), timezone.now()
    length = trip.duration or timedelta(hours=1)
    if booking.start_time:
        start = datetime.combine(booking.date, booking.start_time)
        if trip.timezone:  # otherwise it stays in no zone, and so is right wherever the traveller then is
            start = start.replace(tzinfo=trip.zone).astimezone(UTC)
        event.add("dtstart", start)
        event.add("dtend", start + length)
    else:
        event.add("dtstart", booking.date)
        event.add("dtend", booking.date + timedelta(days=-(-length // timedelta(days=1))))
    event.add("uid", f"{booking.reference}@waypost")
    event.add("dtstamp", now)
    event.add("sequence", int((now - booking.created_at).total_seconds()))
    event.add("summary", str(trip.local))
    event.add("location", trip.local.meeting_point or trip.local.place)
    event.add("description", _("Booking %s") % booking.reference)
    calendar = Calendar(version="2.0", prodid="-//Waypost//Trips//EN")
    calendar.add_component(event)
    return calendar.to_ical()


def receipt_pdf(booking: Booking) -> bytes:
    document = Document(_("Receipt %s") % booking.reference, page_label=_("Page"), tax_label=_("Tax number"))
    facts = {
        _("Traveller"): booking.name,
        _("Date"): booking.date and date_format(booking.date),
        _("Issued"): date_format(Installation.current().today()),
    }
    document.facts({label: value for label, value in facts.items() if value})
    document.heading(str(booking.trip.local))
    if booking.status in ENDED:
        rows = [(_("Cancellation fee"), "", "", format_money(booking.kept))]
    else:
        rows = [
            (line.label, str(line.quantity), format_money(line.each), format_money(line.amount))
            for line in booking.lines
        ]
    totals = [(_("Total"), "", "", format_money(booking.charge))]
    if booking.tax:
        included = _("Including tax at %s%%") % number_format(booking.tax_percent.normalize())
        totals.append((included, "", "", format_money(booking.tax)))
    header = [_("Description"), _("Number"), _("Each"), _("Amount")]
    document.table(header, rows, widths=[4, 1, 1.4, 1.4], numeric={1, 2, 3}, totals=totals)
    document.heading(_("Payments"))
    owing = {_("Left to pay"): booking.balance, _("Refund on its way"): booking.refund_owed}
    document.table(
        [_("Date"), _("Description"), _("Amount")],
        [
            (
                date_format(each.day),
                _("Refund") if each.amount < 0 else each.get_method_display(),
                format_money(each.amount),
            )
            for each in booking.payments.all()
        ],
        widths=[2, 4, 1.4],
        numeric={2},
        totals=[
            ("", _("Paid"), format_money(booking.paid)),
            *(("", label, format_money(amount)) for label, amount in owing.items() if amount),
        ],
    )
    return document.render()
