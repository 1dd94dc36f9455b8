from etourism.bookings.cards import refunds_left_to_staff
from etourism.bookings.payments import late_payers
from waypost.core.money import format_money
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Trip refunds to send",
        210,
        icon="undo-2",
        records=lambda _: refunds_left_to_staff(),
        item=lambda booking: (f"{booking}: {format_money(booking.refund_owed)}", booking.admin_address),
        page=at("etourism_booking_changelist", money="refund"),
    ),
    Chore(
        "Trip payments overdue",
        220,
        icon="wallet",
        records=lambda _: late_payers(),
        item=lambda booking: (f"{booking}: {format_money(booking.due_now)}", booking.admin_address),
        page=at("etourism_booking_changelist", money="late"),
    ),
]
