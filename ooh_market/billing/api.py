from datetime import date
from decimal import Decimal
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing import corrections, invoicing, issuing, payments
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.models import WRITTEN_KINDS, Invoice, InvoiceLine
from ooh_market.contracts.models import Contract
from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    Input,
    ListField,
    PercentField,
    Records,
    post_action,
    served_at,
    step,
    takes,
)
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


class WrittenLineSerializer(Input):
    description = serializers.CharField(max_length=400)
    amount = AmountField(help_text="Before tax.")
    kind = serializers.ChoiceField(WRITTEN_KINDS, default=InvoiceLine.Kind.OTHER)
    tax_percent = PercentField(default=None, help_text="The installation's by default.")
    face = CodeField(Face.objects.all(), default=None, allow_null=True)


class WrittenInvoiceSerializer(Input):
    payer = serializers.PrimaryKeyRelatedField(
        queryset=Advertiser.objects.all(), pk_field=serializers.IntegerField()
    )
    subject = serializers.CharField(max_length=400)
    po = serializers.CharField(max_length=100, default="")
    payment_days = serializers.IntegerField(min_value=0, max_value=365, default=None)
    lines = ListField(child=WrittenLineSerializer(), min_length=1, max_length=invoicing.MOST_WRITTEN_LINES)


class RunSerializer(Input):
    payer = serializers.PrimaryKeyRelatedField(
        queryset=Advertiser.objects.all(), pk_field=serializers.IntegerField()
    )
    through = DayField(help_text="The last day to bill.")


class SendingSerializer(Input):
    also_to = serializers.EmailField(max_length=254, default="")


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
        """Bill what is due by that day. Each instalment gets an invoice, and the answer is the latest."""
        return self.answer(invoicing.issue_invoice(**asked), 201)

    @post_action(filter_backends=[], pagination_class=None)
    @takes(RunSerializer, is_costly=True, responses={201: InvoiceSerializer(many=True)})
    def run(self, payer: Advertiser, through: date) -> Response:
        """Bill all the contracts that one payer pays for. Answers with what was issued, if anything."""
        ids = list(Contract.objects.paid_by(payer).values_list("pk", flat=True))
        issued = [each.pk for _, batch in invoicing.issue_in_batches(ids, through) for each in batch]
        return Response(self.get_serializer(self.get_queryset().filter(pk__in=issued), many=True).data, 201)

    @post_action(filter_backends=[])
    @takes(WrittenInvoiceSerializer)
    def write(self, lines: list[dict[str, Any]], **head: Any) -> Response:
        """An invoice for what no contract covers."""
        written = [invoicing.Written(**each) for each in lines]
        return self.answer(invoicing.write_invoice(lines=written, **head), 201)

    @step(SendingSerializer)
    def send(self, invoice: Invoice, also_to: str) -> None:
        """Mail it again to the payer's accounts contacts and users."""
        issuing.send(invoice, also_to)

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
        """Reverse it, so that its contracts can be invoiced again. Answers with the credit note."""
        return corrections.cancel_invoice(invoice, reason)
