from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.inventory.models import Face
from ooh_market.programmatic import creatives, rounds, statements
from ooh_market.programmatic.documents import statement_pdf
from ooh_market.programmatic.models import (
    Auction,
    BidCreative,
    BidFloor,
    Buyer,
    BuyerStatement,
    DailySale,
    Deal,
    Win,
)
from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    Input,
    ListField,
    Log,
    Records,
    served_at,
    step,
    takes,
)
from waypost.core.pdf import pdf_response


def exact_amount() -> serializers.DecimalField:
    return serializers.DecimalField(30, 9, help_text="Not rounded.")


class BuyerSerializer(serializers.ModelSerializer[Buyer]):
    faces = serializers.SlugRelatedField[Any]("code", many=True, read_only=True)
    allowed_hosts = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Buyer
        exclude = ["secret"]


@served_at("buyers")
class Buyers(Records):
    area = "sales"
    queryset = Buyer.objects.prefetch_related("faces").order_by("pk")
    serializer_class = BuyerSerializer
    filterset_fields = {"name": ["iexact"], "is_active": ["exact"]}

    @step()
    def pause(self, buyer: Buyer) -> None:
        """It is asked for no more bids. What it has won still plays, and is billed."""
        buyer.is_active = False
        buyer.save(update_fields=["is_active"])

    @step()
    def resume(self, buyer: Buyer) -> None:
        """It is asked in the next round, even if it had been failing."""
        buyer.is_active = True
        buyer.save(update_fields=["is_active"])
        rounds.ask_again(buyer)


class DealSerializer(serializers.ModelSerializer[Deal]):
    faces = serializers.SlugRelatedField[Any]("code", many=True, read_only=True)

    class Meta:
        model = Deal
        fields = "__all__"


class DealTermsSerializer(Input):
    buyer = serializers.PrimaryKeyRelatedField[Buyer](queryset=Buyer.objects.all())
    code = serializers.CharField(max_length=100)
    cpm = AmountField()
    is_fixed = serializers.BooleanField(default=False)
    is_preferred = serializers.BooleanField(default=False)
    start = DayField(allow_null=True, default=None)
    end = DayField(allow_null=True, default=None)
    faces = ListField(child=CodeField(Face.objects.screens()), max_length=5000, default=list)


@served_at("deals")
class Deals(Records):
    area = "sales"
    queryset = Deal.objects.prefetch_related("faces").order_by("pk")
    serializer_class = DealSerializer
    filterset_fields = {"buyer": ["exact"], "code": ["exact"]}

    @takes(DealTermsSerializer, responses={200: DealSerializer})
    @transaction.atomic
    def create(self, buyer: Buyer, code: str, faces: list[Face], **terms: Any) -> Response:
        """Add a deal, or replace the terms of the buyer's deal with that code."""
        try:
            Deal(buyer=buyer, code=code, **terms).full_clean(validate_constraints=False)
        except ValidationError as error:
            raise serializers.ValidationError(error.message_dict) from None
        deal, _ = Deal.objects.update_or_create(terms, buyer=buyer, code=code)
        deal.faces.set(faces)
        return self.answer(deal)


class BidFloorSerializer(serializers.ModelSerializer[BidFloor]):
    face = CodeField(allow_null=True)

    class Meta:
        model = BidFloor
        fields = "__all__"


@served_at("bid-floors")
class BidFloors(Records):
    area = "sales"
    queryset = BidFloor.objects.select_related("face").order_by("pk")
    serializer_class = BidFloorSerializer


class AuctionSerializer(serializers.ModelSerializer[Auction]):
    faults = serializers.DictField(child=serializers.IntegerField())
    losses = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Auction
        fields = "__all__"


@served_at("auctions")
class Auctions(Records):
    area = "sales"
    queryset = Auction.objects.order_by("pk")
    serializer_class = AuctionSerializer
    filterset_fields = {"buyer": ["exact"], "start": ["gte", "lt"]}


class WinSerializer(serializers.ModelSerializer[Win]):
    id = serializers.IntegerField(source="pk")
    face = serializers.CharField(source="spot.face.code")
    creative = serializers.IntegerField(source="spot.creative_id")
    notice = serializers.CharField(help_text="due, sent, unconfirmed or undelivered; empty if there is none")

    class Meta:
        model = Win
        exclude = ["spot", "leeway", "billing_address"]


@served_at("wins")
class Wins(Log):
    area = "sales"
    queryset = Win.objects.select_related("spot__face").order_by("pk")
    serializer_class = WinSerializer
    filterset_fields = {"auction": ["exact"], "played_at": ["isnull"]}


class BidCreativeSerializer(serializers.ModelSerializer[BidCreative]):
    standing = serializers.CharField()

    class Meta:
        model = BidCreative
        exclude = ["fingerprint", "face"]


class CategorySerializer(Input):
    category = serializers.CharField(max_length=100, help_text="Bans and separation go by it.")


@served_at("bid-creatives")
class BidCreatives(Records):
    area = "artwork"
    queryset = BidCreative.objects.select_related("creative").order_by("pk")
    serializer_class = BidCreativeSerializer
    filterset_fields = {"buyer": ["exact"], "creative__status": ["exact"]}

    @step(CategorySerializer)
    def approve(self, wanted: BidCreative, category: str) -> None:
        creatives.approve(wanted, category)

    @step()
    def reject(self, wanted: BidCreative) -> None:
        creatives.reject(wanted)

    @step()
    def refetch(self, wanted: BidCreative) -> None:
        creatives.fetch_again(wanted)


class BuyerStatementSerializer(serializers.ModelSerializer[BuyerStatement]):
    earned, invoiced = exact_amount(), AmountField()

    class Meta:
        model = BuyerStatement
        exclude = ["is_accrued"]


@served_at("buyer-statements")
class BuyerStatements(Records):
    area = "billing"
    queryset = BuyerStatement.objects.with_invoiced().prefetch_related("invoices").order_by("pk")
    serializer_class = BuyerStatementSerializer
    filterset_fields = {"buyer": ["exact"], "month": ["exact"]}

    @extend_schema(responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def pdf(self, request: Request, pk: str) -> Any:
        return pdf_response(statement_pdf(self.get_object()), f"buyer-statement-{pk}")

    @step(is_costly=True)
    def invoice(self, statement: BuyerStatement) -> None:
        """For all of a month that has ended which is on no invoice yet."""
        statements.invoice_statement(statement)


class DailySaleSerializer(serializers.ModelSerializer[DailySale]):
    face, earned = CodeField(), exact_amount()

    class Meta:
        model = DailySale
        fields = "__all__"


@served_at("auction-sales")
class AuctionSales(Log):
    area = "billing"
    queryset = DailySale.objects.select_related("face").order_by("pk")
    serializer_class = DailySaleSerializer
    filterset_fields = {"statement": ["exact"], "day": ["gte", "lte"]}
