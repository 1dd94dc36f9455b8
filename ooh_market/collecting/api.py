from datetime import date
from decimal import Decimal
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers
from rest_framework.response import Response

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing import payments
from ooh_market.billing.models import Invoice, Receipt, WriteOff
from ooh_market.collecting import ageing, chasing, receipts, statements
from ooh_market.collecting.models import Dispute, Payer
from waypost.api.base import (
    AmountField,
    DayField,
    Input,
    ListField,
    Records,
    Resource,
    served_at,
    step,
    takes,
)
from waypost.core.models import Installation


def _one_of(model: Any) -> Any:
    return serializers.PrimaryKeyRelatedField(
        queryset=model.objects.all(), pk_field=serializers.IntegerField()
    )


class AllocationSerializer(Input):
    invoice = _one_of(Invoice)
    amount = AmountField()


@extend_schema_serializer(component_name="PaymentReceipt")  # a play log has a receipt too
class ReceiptSerializer(serializers.ModelSerializer[Receipt]):
    unapplied = AmountField()
    payments = AllocationSerializer(many=True, help_text="A negative one took money off its invoice again.")

    class Meta:
        model = Receipt
        exclude = ["card_payment"]


class SplitSerializer(Input):
    invoices = ListField(child=AllocationSerializer(), max_length=1000, default=list)

    def validate_invoices(self, parts: list[dict[str, Any]]) -> dict[Invoice, Decimal]:
        split = {part["invoice"]: part["amount"] for part in parts}
        if len(split) < len(parts):
            raise serializers.ValidationError("Name each invoice once.")
        return split


class MoneySerializer(Input):
    amount = AmountField()
    day = DayField()
    reference = serializers.CharField(max_length=200, default="")


class WhoSerializer(Input):
    payer = _one_of(Advertiser)


class NewReceiptSerializer(WhoSerializer, MoneySerializer, SplitSerializer):
    pass


class CardRefundSerializer(Input):
    amount = AmountField()
    key = serializers.CharField(max_length=100, help_text="Names the occasion: the same key refunds once.")


@served_at("receipts")
class Receipts(Records):
    """Money as it arrived. One with no payer that is not set aside waits to be matched."""

    area = "billing"
    queryset = Receipt.objects.with_unapplied().prefetch_related("payments").order_by("pk")
    serializer_class = ReceiptSerializer
    filterset_fields = {"payer": ["exact", "isnull"], "is_set_aside": ["exact"], "day": ["gte", "lte"]}

    @takes(NewReceiptSerializer)
    def create(self, invoices: dict[Invoice, Decimal], **fields: Any) -> Response:
        """Record it, and perhaps apply it to invoices. What is left stays unapplied."""
        with transaction.atomic():
            receipt = receipts.receive(**fields)
            if invoices:
                receipts.allocate(receipt, invoices)
        return self.answer(receipt, 201)

    @step(SplitSerializer)
    def allocate(self, receipt: Receipt, invoices: dict[Invoice, Decimal]) -> None:
        receipts.allocate(receipt, invoices)

    @step(WhoSerializer)
    def identify(self, receipt: Receipt, payer: Advertiser) -> None:
        receipts.identify(receipt, payer)

    @step()
    def unmatch(self, receipt: Receipt) -> None:
        """Take it off its invoices and its payer."""
        receipts.unmatch(receipt)

    @step()
    def set_aside(self, receipt: Receipt) -> None:
        receipts.set_aside(receipt)

    @step(MoneySerializer)
    def pay_back(self, receipt: Receipt, **refund: Any) -> None:
        """Record a refund of unapplied money that you made yourself."""
        receipts.pay_back(receipt, **refund)

    @step(CardRefundSerializer)
    def refund_to_card(self, receipt: Receipt, amount: Decimal, key: str) -> None:
        receipts.refund_to_card(receipt, amount, f"api {key}")


class WriteOffSerializer(serializers.ModelSerializer[WriteOff]):
    tax = AmountField(help_text="In the amount.")

    class Meta:
        model = WriteOff
        fields = ["id", "invoice", "day", "amount", "tax", "reason"]


class NewWriteOffSerializer(AllocationSerializer):
    reason = serializers.CharField(max_length=300)


@served_at("write-offs")
class WriteOffs(Records):
    area = "billing"
    queryset = WriteOff.objects.order_by("pk")
    serializer_class = WriteOffSerializer
    filterset_fields = {"invoice": ["exact"]}

    @takes(NewWriteOffSerializer)
    def create(self, **fields: Any) -> Response:
        """A negative amount takes a write-off back."""
        return self.answer(payments.write_off(**fields), 201)


class DisputeSerializer(serializers.ModelSerializer[Dispute]):
    class Meta:
        model = Dispute
        fields = ["id", "invoice", "reason", "opened_on", "settled_on", "outcome"]


class NewDisputeSerializer(Input):
    invoice = _one_of(Invoice)
    reason = serializers.CharField(max_length=1000)


class OutcomeSerializer(Input):
    outcome = serializers.CharField(max_length=1000, default="")


@served_at("disputes")
class Disputes(Records):
    """While one is open, no reminder names its invoice."""

    area = "billing"
    queryset = Dispute.objects.order_by("pk")
    serializer_class = DisputeSerializer
    filterset_fields = {"invoice": ["exact"], "settled_on": ["isnull"]}

    @takes(NewDisputeSerializer)
    def create(self, **fields: Any) -> Response:
        return self.answer(chasing.open_dispute(**fields), 201)

    @step(OutcomeSerializer)
    def settle(self, dispute: Dispute, outcome: str) -> None:
        if not dispute.settled_on:
            chasing.settle_dispute(dispute.invoice, outcome)


class PayerSerializer(serializers.ModelSerializer[Payer]):
    class Meta:
        model = Payer
        fields = ["id", "name", "credit_limit"]


class LimitSerializer(Input):
    limit = AmountField(allow_null=True)


class StatementDaysSerializer(Input):
    first = DayField()
    last = DayField()


@served_at("payers")
class Payers(Records):
    """Advertisers and agencies, under the same ids."""

    area = "billing"
    queryset = Payer.objects.order_by("pk")
    serializer_class = PayerSerializer

    @step(LimitSerializer)
    def set_credit_limit(self, payer: Payer, limit: Decimal | None) -> None:
        chasing.set_credit_limit(payer.advertiser, limit)

    @step(StatementDaysSerializer)
    def send_statement(self, payer: Payer, first: date, last: date) -> None:
        statements.send_statement(payer.advertiser, first, last)


class WhichStatementSerializer(WhoSerializer, StatementDaysSerializer):
    pass


class StatementLineSerializer(Input):
    day = DayField()
    item = serializers.CharField(source="label")
    amount = AmountField()
    balance = AmountField(help_text="After it.")


@served_at("statement-lines")
class StatementLines(Resource):
    area = "billing"
    serializer_class = StatementLineSerializer
    filter_backends = []
    pagination_class = None

    @takes(query=WhichStatementSerializer, is_costly=True)
    def list(self, payer: Advertiser, first: date, last: date) -> Response:
        """A payer's statement. The first line is its opening balance."""
        statement = statements.statement_of(payer, first, last)
        opening = statements.Line(first, "Opening balance", Decimal(0), statement.opening)
        return Response(self.get_serializer([opening, *statement.lines], many=True).data)


class AgedSerializer(Input):
    payer = serializers.IntegerField(source="payer_id")
    name = serializers.CharField()
    bands = ListField(child=AmountField(), help_text=f"In this order: {', '.join(ageing.BANDS)}.")
    unapplied = AmountField()
    total = AmountField()


class WhichDaySerializer(Input):
    day = DayField(required=False, help_text="Today by default.")


@served_at("ageing")
class Ageing(Resource):
    area = "billing"
    serializer_class = AgedSerializer
    filter_backends = []

    @takes(query=WhichDaySerializer, is_costly=True)
    def list(self, day: date | None = None) -> Response:
        """What each payer owed at the end of that day, the most overdue first."""
        rows: Any = ageing.ageing(day or Installation.current().today())
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)
