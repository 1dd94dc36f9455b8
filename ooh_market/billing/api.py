from decimal import Decimal
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from ooh_market.billing import corrections, invoicing, payments
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.contracts.models import Contract
from waypost.api.base import AmountField, CodeField, DayField, Input, Records, served_at, step, takes
from waypost.core.pdf import pdf_response


class InvoiceLineSerializer(serializers.ModelSerializer[InvoiceLine]):
    face = CodeField(allow_null=True)

    class Meta:
        model = InvoiceLine
        exclude = ["id", "invoice"]


class InvoiceSerializer(serializers.ModelSerializer[Invoice]):
    lines = InvoiceLineSerializer(many=True)
    state = serializers.ChoiceField(Invoice.State.choices)
    gross = AmountField(help_text="Before commission and tax.")
    balance = AmountField()

    class Meta:
        model = Invoice
        exclude = ["sequence", "locale", "places", "token"]


class NewInvoiceSerializer(Input):
    contract = serializers.PrimaryKeyRelatedField(
        queryset=Contract.objects.all(), pk_field=serializers.IntegerField()
    )
    through = DayField(help_text="The last day to bill.")


class PaymentSerializer(Input):
    amount = AmountField(help_text="Negative for a refund.")
    day = DayField()
    reference = serializers.CharField(max_length=100, default="")


class CancellationSerializer(Input):
    reason = serializers.CharField(max_length=200)


class CreditSerializer(CancellationSerializer):
    net = AmountField(help_text="Before tax.")


@served_at("invoices")
class Invoices(Records):
    area = "billing"
    queryset = Invoice.objects.with_balance().prefetch_related("lines__face").order_by("pk")
    serializer_class = InvoiceSerializer
    filterset_fields = {
        "contract": ["exact"],
        "payer": ["exact"],
        "number": ["iexact"],
        "issued_on": ["gte", "lte"],
    }

    @takes(NewInvoiceSerializer)
    def create(self, **asked: Any) -> Response:
        """Bill what was delivered up to that day and is on no invoice yet."""
        return self.answer(invoicing.issue_invoice(**asked), 201)

    @extend_schema(responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def pdf(self, request: Request, pk: str) -> Any:
        invoice = self.get_object()
        return pdf_response(invoice_pdf(invoice), invoice.number)

    @step(PaymentSerializer)
    def pay(self, invoice: Invoice, **payment: Any) -> None:
        payments.record_payment(invoice, **payment)

    @step(CreditSerializer)
    def credit(self, invoice: Invoice, net: Decimal, reason: str) -> Invoice:
        """Give an amount back for good. Answers with the credit note."""
        return corrections.issue_credit_note(invoice, net, reason)

    @step(CancellationSerializer)
    def cancel(self, invoice: Invoice, reason: str) -> Invoice:
        """Reverse it, so that its plays and days can be invoiced again. Answers with the credit note."""
        return corrections.cancel_invoice(invoice, reason)
