"""Card payments of invoices. Each becomes a receipt, so that paying too much loses nothing."""

from contextlib import suppress
from datetime import date
from typing import Any

from ooh_market.advertisers.models import Purpose
from ooh_market.billing.models import Invoice, Receipt
from ooh_market.collecting import receipts
from ooh_market.collecting.chasing import open_dispute
from waypost.cards.models import CardPayment, CardRefund
from waypost.cards.tills import Till, till_for
from waypost.core import mail
from waypost.errors import Conflict
from waypost.ledger.posting import lock_books


@till_for(Invoice)
class InvoiceTill(Till):
    def lock(self, record: Any) -> None:
        lock_books()

    def paid(self, record: Invoice, payment: CardPayment) -> None:
        assert payment.paid_on
        reference = "Card payment" + " (test mode)" * payment.is_test
        fields = {"source": Receipt.Source.CARD, "card_payment": payment}
        receipt = receipts.receive(record.payer, payment.amount, payment.paid_on, reference, **fields)
        receipts.pay_as_far_as_it_goes(receipt, [record.pk])
        addresses = record.payer.addresses(Purpose.ACCOUNTS)
        mail.send(addresses, "ooh_market/collecting/mail/paid.txt", invoice=record, receipt=receipt)

    def refunded(self, record: Invoice, refund: CardRefund, day: date) -> None:
        reference = "Charged back" if refund.is_chargeback else "Refunded to the card"
        for invoice in receipts.went_back(_receipt_of(refund), refund.amount, day, reference):
            if refund.is_chargeback:
                with suppress(Conflict):
                    open_dispute(invoice, "The card payment was charged back.")

    def refund_undone(self, record: Invoice, refund: CardRefund, day: date) -> None:
        receipt = _receipt_of(refund)
        receipts.went_back(
            receipt, -refund.amount, day, "Chargeback won" if refund.is_chargeback else "Refund failed"
        )
        if refund.is_chargeback:
            receipts.pay_as_far_as_it_goes(receipt, [record.pk])


def _receipt_of(refund: CardRefund) -> Receipt:
    return Receipt.objects.get(card_payment=refund.payment_id)
