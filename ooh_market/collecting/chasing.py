"""Reminders on a timetable, the disputes that pause them, and credit limits."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef

from ooh_market.advertisers.models import Advertiser, Purpose, with_an_address
from ooh_market.billing.models import Invoice, InvoiceSettings, Receipt
from ooh_market.collecting.models import Dispute, PaymentReminder, ReminderSettings, days_in
from waypost.cards.paying import takes_cards
from waypost.core import mail
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.core.money import check_whole
from waypost.errors import Conflict, Refusal
from waypost.ledger.balances import item_balances
from waypost.ledger.posting import lock_books

LEAST_DAYS_APART = 3
PAYERS_AT_ONCE = 200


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
    return [
        due for some in batched(invoices_to_remind_of(payer), PAYERS_AT_ONCE) for due in as_reminders(some)
    ]


def invoices_to_remind_of(payer: Advertiser | None = None) -> list[list[int]]:
    """Their ids, in a list for each payer. The longest overdue come first."""
    settings, today = ReminderSettings.current(), Installation.current().today()
    timetable = [timedelta(days) for days in days_in(settings.timetable)]
    owed = item_balances(Invoice).filter(balance__gt=0, balance__gte=settings.least_amount)
    if payer:
        owed = owed.filter(item_id__in=payer.invoices.values("pk"))
    reminded = PaymentReminder.objects.filter(invoice=OuterRef("pk")).order_by("-sent_on")
    candidates = (
        Invoice.objects.filter(pk__in=owed.values("item_id"), due_on__lte=today - timetable[0], unsent=None)
        .exclude(Exists(Dispute.objects.open().filter(invoice=OuterRef("pk"))))
        .annotate(reminded_on=reminded.values("sent_on")[:1])
        .order_by("due_on", "pk")
    )
    by_payer = defaultdict(list)
    rows: Any = candidates.values_list("pk", "payer", "issued_on", "due_on", "reminded_on")
    for pk, payer_id, issued_on, due_on, reminded_on in rows:
        # Only the latest point that has been reached, so that an old debt gets one reminder and not three.
        reached = max(day for days in timetable if (day := due_on + days) <= today)
        last = reminded_on or issued_on
        if (last < reached or not reminded_on) and (today - last).days >= LEAST_DAYS_APART:
            by_payer[payer_id].append(pk)
    return list(by_payer.values())


def as_reminders(invoice_ids: Sequence[list[int]]) -> list[Due]:
    """Of some of `invoices_to_remind_of`."""
    if not invoice_ids:
        return []
    invoices = Invoice.objects.with_balance().select_related("payer").in_bulk(list(chain(*invoice_ids)))
    payers = [invoices[ids[0]].payer for ids in invoice_ids]
    may_have_paid, reachable = _may_have_paid(payers), with_an_address(payers, Purpose.ACCOUNTS)

    def held_back(payer: Advertiser) -> str:
        if payer.pk in may_have_paid:
            return "Money of theirs waits in Bank matching."
        return "" if payer.pk in reachable else "They have no address for their accounts."

    return [
        Due(payer, [invoices[pk] for pk in ids], held_back(payer))
        for payer, ids in zip(payers, invoice_ids, strict=True)
    ]


def _may_have_paid(payers: list[Advertiser]) -> set[int]:
    receipts = Receipt.objects.with_unapplied().filter(payer__in=payers, unapplied__gt=0)
    return {
        *receipts.values_list("payer", flat=True),
        *Receipt.objects.unidentified().values_list("suggestion__payer", flat=True),
    }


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
