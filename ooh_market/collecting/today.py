from ooh_market.billing.models import Receipt
from ooh_market.collecting.models import Dispute
from waypost.core.money import format_money
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Receipts to match",
        432,
        icon="circle-question-mark",
        records=lambda _: Receipt.objects.unidentified().order_by("day", "pk"),
        item=lambda receipt: (
            f"{format_money(receipt.amount)}, {receipt.payer_as_written or receipt.reference[:40]}",
            at("ooh_market_receipt_change", receipt.pk),
        ),
        page=at("bank_matching"),
    ),
    Chore(
        "Receipts to apply",
        434,
        icon="banknote",
        records=lambda _: Receipt.objects.not_fully_applied().select_related("payer").order_by("day", "pk"),
        item=lambda receipt: (
            f"{receipt.payer}: {format_money(receipt.unapplied)}",
            at("ooh_market_receipt_change", receipt.pk),
        ),
        page=at("bank_matching"),
    ),
    Chore(
        "Disputed invoices",
        445,
        icon="message-circle-warning",
        records=lambda _: Dispute.objects.open().select_related("invoice__payer").order_by("pk"),
        item=lambda dispute: (
            f"{dispute.invoice.number}, {dispute.invoice.payer}",
            at("ooh_market_invoice_change", dispute.invoice_id),
        ),
        page=at("ooh_market_dispute_changelist"),
    ),
]
