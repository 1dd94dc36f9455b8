"""What a change to a contract would cost, making exactly the change that was shown, and approving one."""

from functools import partial
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from ooh_market.contracts import approvals, changes, negotiation, renewals
from ooh_market.contracts.api import AsksForApproval, ContractSerializer, FeeSerializer, ReasonSerializer
from ooh_market.contracts.models import Contract, ContractLine, PriceApproval
from ooh_market.pricing.dating import may_see_floors
from ooh_market.sales import previews
from waypost.api.base import AmountField, DayField, Input, Records, post_action, served_at, step, takes

NEEDS = {
    "extend": ["last_day"],
    "end_early": ["last_day"],
    "cancel": [],
    "renew": [],
    "discount": ["percent"],
    "price": ["line", "price"],
}


class ChangeSerializer(ReasonSerializer, FeeSerializer):
    contract = serializers.PrimaryKeyRelatedField(
        queryset=Contract.objects.all(), pk_field=serializers.IntegerField()
    )
    change = serializers.ChoiceField(list(NEEDS))
    last_day = DayField(default=None, help_text="To extend, or end early.")
    line = serializers.PrimaryKeyRelatedField(
        queryset=ContractLine.objects.all(),
        pk_field=serializers.IntegerField(),
        default=None,
        help_text="To price, or to extend or end that line alone.",
    )
    price = AmountField(default=None)
    percent = serializers.DecimalField(5, 2, default=None, help_text="Of a discount on a plan or hold.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if missing := [name for name in NEEDS[values["change"]] if values[name] is None]:
            raise serializers.ValidationError(dict.fromkeys(missing, "This change needs it."))
        if values["line"] and values["line"].contract != values["contract"]:
            raise serializers.ValidationError({"line": "It is not a line of that contract."})
        return values


class SeenChangeSerializer(ChangeSerializer):
    version = serializers.CharField(
        max_length=100, help_text="The preview's. If it has moved, the answer is 409."
    )


class PartSerializer(Input):
    face = serializers.CharField(allow_null=True)
    reason = serializers.CharField()
    amount = AmountField(allow_null=True, help_text="Null for days that have no end or no price.")


class ChangePreviewSerializer(Input):
    total_before = AmountField(allow_null=True, help_text="With tax. Null for a renewal.")
    parts = PartSerializer(many=True, help_text="With `commission` and `tax`, they add up to the difference.")
    commission = AmountField()
    tax = AmountField()
    total = AmountField()
    is_below_floor = serializers.BooleanField(
        allow_null=True, help_text="Null without a `floors` scope, since trying prices would find the floor."
    )
    version = serializers.CharField()


@served_at("changes")
class Changes(AsksForApproval):
    area = "sales"
    serializer_class = ChangePreviewSerializer

    @post_action()
    @takes(ChangeSerializer, is_costly=True)
    def preview(self, **asked: Any) -> Response:
        """The new total and how it comes about. It changes nothing, but is refused if the change would be."""
        shown = previews.preview(asked["contract"], self._change(**asked))
        parts = [(line.face.code, *part) for line, own in shown.lines for part in own]
        parts_of_charges = [(None, *part) for part in shown.charges]
        figures = {
            "total_before": shown.before and shown.before.total,
            "parts": [
                dict(zip(("face", "reason", "amount"), each, strict=True))
                for each in [*parts, *parts_of_charges]
            ],
            "commission": shown.commission,
            "tax": shown.tax,
            "total": shown.after.total,
            "is_below_floor": bool(shown.shortfalls) if may_see_floors(self.user) else None,
            "version": shown.version,
        }
        return Response(self.get_serializer(figures).data)

    @post_action()
    @takes(SeenChangeSerializer, is_costly=True, responses=ContractSerializer)
    def confirm(self, version: str, **asked: Any) -> Response:
        """Make the change if it still comes to what was shown. Answers with the contract, or its renewal."""
        changed = previews.confirm(asked["contract"], self._change(**asked), version)
        return Response(ContractSerializer(changed).data)

    def _change(self, contract: Contract, change: str, **given: Any) -> previews.Change:
        last, line, waive_fee = given["last_day"], given["line"], given["waive_fee"]
        use_cases: dict[str, Any] = {
            "extend": partial(changes.extend, contract, last, only=line),
            "end_early": partial(changes.end_early, contract, last, only=line, waive_fee=waive_fee),
            "cancel": partial(changes.cancel, contract, given["reason"], waive_fee=waive_fee),
            "renew": partial(renewals.renew, contract),
            "discount": partial(negotiation.agree_discount, contract, given["percent"]),
            "price": partial(negotiation.agree_price, line, given["price"]),
        }
        return partial(use_cases[change], by=self.user)


class ShortfallSerializer(Input):
    name = serializers.CharField()
    net = AmountField(help_text="After discounts and commission.")
    floor = AmountField()


class PriceApprovalSerializer(serializers.ModelSerializer[PriceApproval]):
    below_floor = ShortfallSerializer(many=True)

    class Meta:
        model = PriceApproval
        exclude = ["step", "shortfalls", "version_before", "asked_by", "decided_by"]


@served_at("approvals")
class Approvals(Records):
    area = "floors"
    queryset = PriceApproval.objects.order_by("pk")
    serializer_class = PriceApprovalSerializer
    filterset_fields = {"contract": ["exact"], "status": ["exact"]}

    @step(ReasonSerializer, is_costly=True)
    def approve(self, approval: PriceApproval, reason: str) -> None:
        """Take the step that was asked for. If the contract has changed since, the answer is 409."""
        approvals.approve(approval, reason, by=self.user)

    @step(ReasonSerializer)
    def decline(self, approval: PriceApproval, reason: str) -> None:
        """It needs a reason."""
        approvals.decline(approval, reason, by=self.user)
