"""Reminders on a timetable, the disputes that pause them, and credit limits."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef

from ooh_market.advertisers.models import Advertiser, Purpose
from ooh_market.billing.models import Invoice, InvoiceSettings, Receipt
from ooh_market.collecting.models import Dispute, PaymentReminder, ReminderSettings, days_in
from waypost.cards.paying import takes_cards
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import check_whole
from waypost.errors import Conflict, Refusal
from waypost.ledger.posting import lock_books

LEAST_DAYS_APART = 3


class Due(NamedTuple):
    """The invoices that one payer is to be reminded of."""

    payer: Advertiser
    invoices: list[Invoice]
    held_back: str
    """Why it will not be sent, if it will not."""

    @property
    def total(self) -> Decimal:
        return sum((each.balance for each in self.invoices), Decimal(0))


def reminders_due(payer: Advertiser | None = None) -> list[Due]:
    """What the timetable asks for today, whether or not reminders are on."""
    settings, today = ReminderSettings.current(), Installation.current().today()
    timetable = days_in(settings.timetable)
    unpaid = Invoice.objects.with_balance().filter(payer=payer) if payer else Invoice.objects.unpaid()
    reminded = PaymentReminder.objects.filter(invoice=OuterRef("pk")).order_by("-sent_on")
    candidates = (
        unpaid.filter(due_on__lte=today - timedelta(timetable[0]), unsent=None)
        .filter(balance__gt=0, balance__gte=settings.least_amount)
        .exclude(Exists(Dispute.objects.open().filter(invoice=OuterRef("pk"))))
        .annotate(reminded_on=reminded.values("sent_on")[:1])
    )
    by_payer = defaultdict(list)
    for invoice in candidates.select_related("payer").order_by("due_on", "pk"):
        # Only the latest point that has been reached, so that an old debt gets one reminder and not three.
        reached = max(day for days in timetable if (day := invoice.due_on + timedelta(days)) <= today)
        last = invoice.reminded_on or invoice.issued_on
        if (last < reached or not invoice.reminded_on) and (today - last).days >= LEAST_DAYS_APART:
            by_payer[invoice.payer].append(invoice)
    may_have_paid = _may_have_paid(payer) if by_payer else set()
    return [Due(each, invoices, _held_back(each, may_have_paid)) for each, invoices in by_payer.items()]


def _may_have_paid(payer: Advertiser | None) -> set[int]:
    receipts = Receipt.objects.with_unapplied().filter(payer=payer, unapplied__gt=0)
    return {
        *(receipts if payer else Receipt.objects.not_fully_applied()).values_list("payer", flat=True),
        *Receipt.objects.unidentified().values_list("suggestion__payer", flat=True),
    }


def _held_back(payer: Advertiser, may_have_paid: set[int]) -> str:
    if payer.pk in may_have_paid:
        return "Money of theirs waits in Bank matching."
    return "" if payer.addresses(Purpose.ACCOUNTS) else "They have no address for their accounts."


def send_reminders() -> int:
    """One mail to each payer. Gives how many were reminded."""
    if not ReminderSettings.current().is_on:
        return 0
    return sum(_remind(due.payer) for due in reminders_due() if not due.held_back)


@transaction.atomic
def _remind(payer: Advertiser) -> bool:
    lock_books()  # and look again, since it may have paid or been reminded meanwhile
    due = next(iter(reminders_due(payer)), None)
    if due is None or due.held_back:
        return False
    today = Installation.current().today()
    PaymentReminder.objects.bulk_create(PaymentReminder(invoice=each, sent_on=today) for each in due.invoices)
    mail.send(
        payer.addresses(Purpose.ACCOUNTS),
        "ooh_market/collecting/mail/reminder.txt",
        good_for=timedelta(days=1),
        due=due,
        today=today,
        takes_cards=takes_cards(),
        payment_details=InvoiceSettings.current().payment_details,
        closing_words=ReminderSettings.current().closing_words,
    )
    return True


@transaction.atomic
def open_dispute(invoice: Invoice, reason: str) -> Dispute:
    if invoice.corrects_id or not reason.strip():
        raise Refusal("Name an invoice, and say what is questioned.")
    fields = {"reason": reason.strip(), "opened_on": Installation.current().today()}
    dispute, is_new = Dispute.objects.get_or_create(fields, invoice=invoice, settled_on=None)
    if not is_new:
        raise Conflict(f"{invoice} is being looked into already.")
    return dispute


def settle_dispute(invoice: Invoice, outcome: str = "") -> None:
    """Reminders go on from the point that the timetable has reached by now."""
    if not (dispute := invoice.disputes.filter(settled_on=None).first()):
        raise Conflict(f"{invoice} is not disputed.")
    dispute.settled_on, dispute.outcome = Installation.current().today(), outcome
    dispute.save()


def set_credit_limit(payer: Advertiser, limit: Decimal | None) -> None:
    if limit is not None:
        check_whole(limit)
        if limit < 0:
            raise Refusal("A credit limit is zero or more. Leave it empty for none.")
    payer.credit_limit = limit
    payer.save(update_fields=["credit_limit"])
