"""What staff can do on a booking's page."""

from typing import Any

from django import forms

from etourism.bookings import cards, changes, payments
from etourism.bookings.forms import DetailsForm
from etourism.bookings.models import Booking, Method, Status
from waypost.accounts.models import User
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField, format_money
from waypost.core.steps import Step, Steps

STEPS = Steps("admin:trip_request")


def start_time_field() -> forms.TimeField:
    widget = forms.TimeInput({"type": "time"}, "%H:%M")
    return forms.TimeField(required=False, widget=widget, help_text="Empty takes the day's first departure.")


def _note() -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(label="A note for the traveller", required=False, max_length=2000, widget=widget)


class BookingStep(Step[Booking]):
    def __init__(self, record: Booking, data: Any = None) -> None:
        super().__init__(record, data)
        self.initial = self.first_values()

    def first_values(self) -> dict[str, Any]:
        return {}

    @classmethod
    def suits(cls, record: Booking) -> bool:
        return record.status == Status.CONFIRMED


@STEPS.add(
    "Record a payment", text="For money that you took yourself. Cards paid on the site come by themselves."
)
class Pay(BookingStep):
    amount = MoneyFormField()
    method = forms.ChoiceField(choices=[(Method.TRANSFER, "Bank transfer"), (Method.ON_THE_DAY, "In person")])
    day = DayField(initial=lambda: Installation.current().today())

    @classmethod
    def suits(cls, record: Booking) -> bool:
        return super().suits(record) and record.charge > record.paid

    def first_values(self) -> dict[str, Any]:
        return {"amount": self.record.due_now or self.record.charge - self.record.paid}

    def take(self, by: User) -> None:
        payments.record_payment(self.record, **self.cleaned_data)


@STEPS.add("Record the refund", text="This cannot go back to a card. Send it yourself, then record it here.")
class RecordRefund(BookingStep):
    amount = MoneyFormField()
    day = DayField(initial=lambda: Installation.current().today())

    @classmethod
    def suits(cls, record: Booking) -> bool:
        return record.refund_owed > cards.going_back(record)

    def first_values(self) -> dict[str, Any]:
        return {"amount": self.record.refund_owed - cards.going_back(self.record)}

    def take(self, by: User) -> None:
        payments.record_refund(self.record, **self.cleaned_data)


@STEPS.add("Move to another date", text="The traveller is told by mail.")
class Move(BookingStep):
    day = DayField(label="Date")
    start_time = start_time_field()
    keep_price = forms.BooleanField(label="Keep the price", required=False, initial=True)

    def take(self, by: User) -> None:
        changes.move(self.record, **self.cleaned_data)


@STEPS.add("Refund part of the price", warning="Money that goes back to a card cannot be recalled.")
class Refund(BookingStep):
    text = "It comes off any unpaid balance first. The rest goes back the way that it came."
    amount = MoneyFormField()
    reply = _note()

    @classmethod
    def suits(cls, record: Booking) -> bool:
        return (
            record.is_billed and record.status in (Status.CONFIRMED, Status.CANCELLED) and record.charge > 0
        )

    def take(self, by: User) -> None:
        payments.refund(self.record, **self.cleaned_data)


@STEPS.add("Correct the details", text="A new address is sent the ticket.")
class Correct(BookingStep, DetailsForm):
    def first_values(self) -> dict[str, Any]:
        word_for_staff(self)
        return {name: getattr(self.record, name) for name in DetailsForm.base_fields}

    def take(self, by: User) -> None:
        changes.correct_details(self.record, self.details())


@STEPS.add("Cancel for the traveller", warning="The traveller is told by mail, and their seats are freed.")
class CancelByTerms(BookingStep):
    reply = _note()

    @property
    def text(self) -> str:  # type: ignore[override]
        fee = changes.cancellation_fee(self.record)
        refund = self.record.paid - fee
        return f"By their terms: you keep {format_money(fee)}, and {format_money(refund)} goes back."

    @classmethod
    def suits(cls, record: Booking) -> bool:
        return super().suits(record) and record.is_billed and record.can_cancel

    def take(self, by: User) -> None:
        changes.cancel(self.record, **self.cleaned_data)


@STEPS.add(
    "Cancel with a full refund", warning="The traveller is told by mail, and all that they paid goes back."
)
class CallOff(BookingStep):
    text = "For when you cannot take them."
    reply = _note()

    def take(self, by: User) -> None:
        changes.call_off(self.record, **self.cleaned_data)


def word_for_staff(form: forms.Form) -> None:
    labels = {
        "name": "Name",
        "phone": "Phone",
        "travellers": "Other travellers",
        "pickup": "Pickup",
        "message": "Needs",
    }
    for name, label in labels.items():
        form.fields[name].label = label
    for name in ("name", "email", "phone"):
        form.fields[name].widget.attrs["autocomplete"] = "off"
    form.fields["email"].required = False
