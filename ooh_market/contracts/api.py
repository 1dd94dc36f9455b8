"""Plans, holds and contracts are one record at three stages, so an id keeps its meaning through them."""

from datetime import date
from itertools import groupby
from typing import Any

from django.db import transaction
from django.db.models import Prefetch
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.inventory.models import Face
from billboards.occupancy.windows import EVERY_DAY, Window
from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.contracts import (
    approvals,
    changes,
    charges,
    face_changes,
    holds,
    negotiation,
    plans,
    renewals,
)
from ooh_market.contracts.floors import BelowFloor
from ooh_market.contracts.history import lock
from ooh_market.contracts.models import Amendment, Billing, Charge, Contract, ContractLine, Cycle
from ooh_market.contracts.versions import version_of
from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    Input,
    ListField,
    PercentField,
    Records,
    Resource,
    served_at,
    step,
    takes,
)
from waypost.api.rows import QuickSerializer
from waypost.errors import Conflict, Refusal
from waypost.files.bulk_writes import bulk_write

Status = Contract.Status


class LineSerializer(QuickSerializer[ContractLine]):
    face = CodeField()

    class Meta:
        model = ContractLine
        exclude = ["contract", "frozen", "is_dropped", "is_given_up"]


class ChargeSerializer(serializers.ModelSerializer[Charge]):
    face = CodeField(allow_null=True)

    class Meta:
        model = Charge
        exclude = ["contract", "is_withdrawn"]


class ContractSerializer(QuickSerializer[Contract]):
    lines = LineSerializer(many=True)
    charges = ChargeSerializer(many=True, source="charges_in_force")
    version = serializers.SerializerMethodField(help_text="Moves with its faces, dates, prices and tax.")

    class Meta:
        model = Contract
        fields = [
            *("id", "reference", "advertiser", "name", "status", "hold_expires_at", "discount_percent"),
            *("tax_percent", "billed_through", "renews", "created_at", "booked_at", "lines", "version"),
            *("agency", "billed_to", "commission_percent", "po", "rep"),
            *("payment_days", "notice_days", "cancellation_percent"),
            *("billing", "cycle", "production_tax_percent", "charges"),
        ]

    def get_version(self, contract: Contract) -> str:
        return version_of(contract, contract.lines.all())

    def to_representation(self, contract: Contract) -> Any:
        if contract.is_draft:  # it is held at today's prices, so those are what it must show
            plans.follow_rates(contract, contract.lines.all())
        return super().to_representation(contract)


class MinuteField(serializers.TimeField):
    def to_internal_value(self, data: Any) -> Any:
        moment = super().to_internal_value(data)
        if moment.second or moment.microsecond:
            raise serializers.ValidationError("Give whole minutes, like 07:30.")
        return moment


class WindowSerializer(Input):
    start = MinuteField()
    end = MinuteField(help_text="At or before the start, it is on the next day.")
    weekdays = ListField(
        child=serializers.IntegerField(min_value=0, max_value=6),
        default=list(EVERY_DAY),
        min_length=1,
        max_length=7,
    )


class WantedSerializer(Input):
    face = CodeField(Face.objects.all())
    start = DayField()
    end = DayField(allow_null=True, help_text="Included. Null means until further notice.")
    slots = serializers.IntegerField(min_value=1, max_value=120, default=1)
    windows = ListField(child=WindowSerializer(), default=list, max_length=21)
    is_flexible = serializers.BooleanField(default=False)


class NewLinesSerializer(Input):
    lines = ListField(child=WantedSerializer(), min_length=1, max_length=plans.MAX_LINES)


class NewPlanSerializer(NewLinesSerializer):
    advertiser = serializers.PrimaryKeyRelatedField(
        queryset=Advertiser.objects.all(), pk_field=serializers.IntegerField()
    )
    name = serializers.CharField(max_length=200, default="")
    agency = serializers.PrimaryKeyRelatedField(
        queryset=Advertiser.objects.filter(is_agency=True),
        pk_field=serializers.IntegerField(),
        required=False,
    )
    po = serializers.CharField(max_length=100, required=False)
    rep = serializers.PrimaryKeyRelatedField(
        queryset=Rep.objects.all(), pk_field=serializers.IntegerField(), required=False
    )


class LineChoiceSerializer(Input):
    line = serializers.IntegerField()


class ReasonSerializer(Input):
    reason = serializers.CharField(max_length=1000, default="")


class VersionSerializer(Input):
    version = serializers.CharField(
        max_length=100, required=False, help_text="As it was read. If it has moved since, the answer is 409."
    )


class AcceptanceSerializer(VersionSerializer):
    advertiser_agreed = serializers.BooleanField(
        default=False, help_text="That it has agreed to a higher price than it requested."
    )


class LastDaySerializer(Input):
    last_day = DayField()


class FeeSerializer(Input):
    waive_fee = serializers.BooleanField(default=False, help_text="That for short notice.")


class EarlyEndSerializer(LastDaySerializer, FeeSerializer):
    pass


class CancellingSerializer(ReasonSerializer, FeeSerializer):
    pass


class NewChargeSerializer(Input):
    kind = serializers.ChoiceField(Charge.Kind.choices)
    amount = AmountField(help_text="Before tax.")
    description = serializers.CharField(max_length=300, default="")
    tax_percent = PercentField(default=None, help_text="The contract's by default.")
    day = DayField(default=None, help_text="By default the first day or, if that is past, today.")
    face = CodeField(Face.objects.all(), default=None, allow_null=True)


class ChargeChoiceSerializer(Input):
    charge = serializers.IntegerField(min_value=1, max_value=2**62)


class BillingSerializer(Input):
    billing = serializers.ChoiceField(Billing.choices, required=False)
    cycle = serializers.ChoiceField(Cycle.choices, required=False)
    production_tax_percent = PercentField(required=False, allow_null=True, help_text="Null: as on media.")


class AddedFacesSerializer(Input):
    faces = ListField(child=CodeField(Face.objects.all()), min_length=1, max_length=plans.MAX_LINES)
    first = DayField()
    last = DayField(allow_null=True, help_text="Included. Null means until further notice.")
    slots = serializers.IntegerField(min_value=1, max_value=120, default=1)
    price = AmountField(required=False, help_text="Of each. Without it, today's rate less the discounts.")


class SwapSerializer(LineChoiceSerializer):
    face = CodeField(Face.objects.all())
    first = DayField(required=False)
    at_its_own_rate = serializers.BooleanField(default=False)


class DropSerializer(LineChoiceSerializer):
    waive_fee = serializers.BooleanField(default=False)


class AmendmentSerializer(serializers.ModelSerializer[Amendment]):
    class Meta:
        model = Amendment
        exclude = ["by"]


@served_at("amendments")
class Amendments(Records):
    area = "sales"
    queryset = Amendment.objects.order_by("pk")
    serializer_class = AmendmentSerializer
    filterset_fields = {"contract": ["exact"]}


class AsksForApproval(Resource):
    def handle_exception(self, error: Exception) -> Response:
        """By now the step has been rolled back, so the request for it can be stored."""
        if isinstance(error, BelowFloor):
            try:
                error.details = {"approval": approvals.ask(error).pk}
            except Refusal as refusal:
                error = refusal
        return super().handle_exception(error)


class Stage(AsksForApproval, Records):
    area = "sales"
    # Oldest first, so that a sale between two pages shifts no row from one to the next.
    queryset = Contract.objects.order_by("pk").prefetch_related(
        Prefetch("lines", ContractLine.objects.select_related("face")), "charges__face"
    )
    serializer_class = ContractSerializer
    filterset_fields = {"advertiser": ["exact"], "reference": ["iexact"], "status": ["exact"]}
    listed: tuple[str, ...]

    def filter_queryset(self, contracts: Any) -> Any:
        return (
            super().filter_queryset(contracts.filter(status__in=self.listed))
            if self.action == "list"
            else contracts
        )

    def new_plan(self, advertiser: Advertiser, name: str, lines: Any, **fields: Any) -> Contract:
        plan = plans.start_plan(advertiser, name, **fields)
        _add(plan, lines)
        return plan


class Sold(Stage):
    def filter_queryset(self, contracts: Any) -> Any:
        if self.action == "list":  # their prices are frozen, so a face's code is all that is read of it
            unread = [f"face__{each.name}" for each in Face._meta.fields if each.name not in ("id", "code")]
            lines = Prefetch("lines", ContractLine.objects.select_related("face").defer("frozen", *unread))
            contracts = contracts.prefetch_related(None).prefetch_related(lines, "charges__face")
        return super().filter_queryset(contracts)


@served_at("plans")
class Plans(Stage):
    listed = (Status.DRAFT,)

    @takes(NewPlanSerializer, is_costly=True)
    @transaction.atomic
    def create(self, **wanted: Any) -> Response:
        """A priced plan. It claims nothing until it is held."""
        return self.answer(self.new_plan(**wanted), 201)

    def destroy(self, request: Request, pk: str) -> Response:
        plans.discard(self.get_object())
        return Response(status=204)

    @step(NewLinesSerializer, is_costly=True)
    def add_lines(self, plan: Contract, lines: Any) -> None:
        _add(plan, lines)

    @step(LineChoiceSerializer)
    def remove_line(self, plan: Contract, line: int) -> None:
        plans.remove_line(get_object_or_404(plan.lines, pk=line))

    @step(VersionSerializer)
    def hold(self, plan: Contract, version: str | None = None) -> None:
        """Claim its faces for a few days, and freeze its prices."""
        holds.hold(plan, by=self.user, version=version)


@served_at("holds")
class Holds(Sold):
    listed = (Status.HOLD, Status.EXPIRED, Status.DECLINED)

    @takes(NewPlanSerializer, is_costly=True)
    @transaction.atomic
    def create(self, **wanted: Any) -> Response:
        """Make a plan and hold it, or do neither."""
        plan = self.new_plan(**wanted)
        holds.hold(plan, by=self.user)
        return self.answer(plan, 201)

    @step(AcceptanceSerializer)
    def accept(self, hold: Contract, advertiser_agreed: bool, version: str | None = None) -> None:
        """Make it a contract. After a hold has run out, that works only if its faces are still free."""
        lock(hold)
        if version is None and hold.withdrawals and not hold.is_booked:
            raise Conflict(
                f"{hold.reference} was withdrawn, and may have changed. Name the version that you accept."
            )
        holds.accept(hold, by=self.user, version=version, advertiser_agreed=advertiser_agreed)

    @step()
    def renew(self, hold: Contract) -> None:
        holds.renew_hold(hold, by=self.user)

    @step()
    def release(self, hold: Contract) -> None:
        """Free its faces, and make it a plan again."""
        holds.release(hold, by=self.user)

    @step(ReasonSerializer)
    def decline(self, hold: Contract, reason: str) -> None:
        holds.decline(hold, reason, by=self.user)


@served_at("contracts")
class Contracts(Sold):
    listed = (Status.BOOKED, Status.CANCELLED)
    create = bulk_write("contracts")

    @step(LastDaySerializer)
    def extend(self, contract: Contract, last_day: date) -> None:
        changes.extend(contract, last_day, by=self.user)

    @step(EarlyEndSerializer)
    def end_early(self, contract: Contract, last_day: date, waive_fee: bool) -> None:
        changes.end_early(contract, last_day, by=self.user, waive_fee=waive_fee)

    @step(CancellingSerializer)
    def cancel(self, contract: Contract, reason: str, waive_fee: bool) -> None:
        changes.cancel(contract, reason, by=self.user, waive_fee=waive_fee)

    @step(NewChargeSerializer)
    def add_charge(self, contract: Contract, **charge: Any) -> None:
        """Installation or other work. It also takes the id of a plan or hold, as the next two do."""
        charges.add_charge(contract, by=self.user, **charge)

    @step(ChargeChoiceSerializer)
    def withdraw_charge(self, contract: Contract, charge: int) -> None:
        charges.withdraw_charge(get_object_or_404(contract.charges, pk=charge), by=self.user)

    @step(BillingSerializer)
    def set_billing(self, contract: Contract, **terms: Any) -> None:
        """What is left out stays as it is."""
        negotiation.set_billing(contract, by=self.user, **contract.billing_terms() | terms)

    @step(AddedFacesSerializer, is_costly=True)
    def add_faces(self, contract: Contract, **wanted: Any) -> None:
        face_changes.add(contract, by=self.user, **wanted)

    @step(SwapSerializer)
    def swap_face(self, contract: Contract, line: int, **wanted: Any) -> None:
        """Move a line's remaining days to another face, by default at the same price."""
        face_changes.swap(contract, get_object_or_404(contract.lines, pk=line), by=self.user, **wanted)

    @step(DropSerializer)
    def drop_face(self, contract: Contract, line: int, waive_fee: bool) -> None:
        face_changes.drop(
            contract, get_object_or_404(contract.lines, pk=line), by=self.user, waive_fee=waive_fee
        )

    @step()
    def renew(self, contract: Contract) -> Contract:
        """Answers with the plan for the next term."""
        return renewals.renew(contract, by=self.user)


def _add(plan: Contract, lines: list[dict[str, Any]]) -> None:
    """Lines on the same terms are added together, which is many times quicker."""
    for terms, alike in groupby(lines, lambda line: {name: line[name] for name in line if name != "face"}):
        windows = [Window(each["start"], each["end"], tuple(each["weekdays"])) for each in terms["windows"]]
        plans.add_faces(
            plan,
            [line["face"] for line in alike],
            terms["start"],
            terms["end"],
            slots=terms["slots"],
            windows=windows,
            is_flexible=terms["is_flexible"],
        )
