from datetime import date
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from ooh_market.contracts.api import AsksForApproval
from ooh_market.contracts.models import Contract
from ooh_market.orders import signing
from ooh_market.orders.models import LossReason, Proposal, SignedOrder
from waypost.api.base import DayField, Input, Records, served_at, step, takes


class ProposalSerializer(serializers.ModelSerializer[Proposal]):
    outcome = serializers.CharField(help_text="`open`, `won` or `lost`.")

    class Meta:
        model = Proposal
        exclude = ["document"]


class NewProposalSerializer(Input):
    contract = serializers.PrimaryKeyRelatedField(
        queryset=Contract.objects.all(), pk_field=serializers.IntegerField()
    )
    to = serializers.EmailField(
        max_length=254, default="", help_text="Besides the buyer's contacts and users."
    )
    version = serializers.CharField(max_length=100, required=False)


class NextStepSerializer(Input):
    next_step = serializers.CharField(max_length=200)
    next_step_on = DayField()


class LossSerializer(Input):
    reason = serializers.ChoiceField(LossReason.choices)
    note = serializers.CharField(max_length=1000, default="")


@served_at("proposals")
class Proposals(AsksForApproval, Records):
    area = "sales"
    queryset = Proposal.objects.select_related("contract").order_by("pk")
    serializer_class = ProposalSerializer
    filterset_fields = {"contract": ["exact"], "contract__rep": ["exact"]}

    @takes(NewProposalSerializer)
    def create(self, contract: Contract, **sending: Any) -> Response:
        """Mail a plan or hold to its buyer, who can then sign it at its link."""
        signing.send(contract, by=self.user, **sending)
        return self.answer(contract.proposal, 201)

    @step(NextStepSerializer)
    def plan_next_step(self, proposal: Proposal, next_step: str, next_step_on: date) -> None:
        signing.plan_next_step(proposal.contract, next_step, next_step_on)

    @step(LossSerializer)
    def lose(self, proposal: Proposal, reason: str, note: str) -> None:
        """Close it, and free its faces."""
        signing.mark_lost(proposal.contract, reason, note, by=self.user)


class SignedOrderSerializer(serializers.ModelSerializer[SignedOrder]):
    class Meta:
        model = SignedOrder
        exclude = ["document", "address", "attached_by"]


@served_at("signed-orders")
class SignedOrders(Records):
    area = "sales"
    queryset = SignedOrder.objects.order_by("pk")
    serializer_class = SignedOrderSerializer
    filterset_fields = {"contract": ["exact"]}
