"""A campaign has its contract's id, so it is accepted, released and cancelled as any hold or contract is."""

from decimal import Decimal
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from billboards.inventory.models import Face
from billboards.occupancy.windows import EVERY_DAY
from ooh_market.advertisers.models import Advertiser
from ooh_market.campaigns.offers import GREATEST_GOAL, LEAST_GOAL, Brief, make_offer
from ooh_market.campaigns.progress import Progress, Readings, campaigns
from ooh_market.campaigns.selling import change_campaign, hold_campaign
from ooh_market.contracts.api import AsksForApproval
from ooh_market.contracts.models import Contract
from ooh_market.contracts.plans import MAX_LINES
from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    Input,
    ListField,
    Records,
    post_action,
    served_at,
    step,
    takes,
)
from waypost.api.paging import Paging

Count = serializers.IntegerField


def _screens() -> ListField:
    return ListField(child=CodeField(Face.objects.all()), default=list, max_length=MAX_LINES)


class BriefSerializer(Input):
    advertiser = serializers.PrimaryKeyRelatedField(queryset=Advertiser.objects.all(), pk_field=Count())
    first = DayField()
    last = DayField(help_text="Included.")
    goal = Count(required=False, min_value=LEAST_GOAL, max_value=GREATEST_GOAL, help_text="Impressions.")
    budget = AmountField(
        required=False, min_value=Decimal("0.01"), help_text="In place of a goal; before tax."
    )
    screens = _screens()
    area = serializers.CharField(default="", max_length=100, help_text="Where no screens are named.")
    venue_types = ListField(child=Count(min_value=1), default=list, max_length=100)
    from_hour = Count(default=0, min_value=0, max_value=23)
    until_hour = Count(default=24, min_value=1, max_value=24)
    weekdays = ListField(
        child=Count(min_value=0, max_value=6), default=list(EVERY_DAY), min_length=1, max_length=7
    )
    cpm = AmountField(required=False, min_value=Decimal("0.01"), help_text="Agreed, in place of the rates.")


class NewCampaignSerializer(BriefSerializer):
    name = serializers.CharField(default="", max_length=200)
    price = AmountField(
        required=False, help_text="As it was offered. If it has moved since, the answer is 409."
    )


class CampaignChangeSerializer(Input):
    goal = Count(required=False, min_value=LEAST_GOAL, max_value=GREATEST_GOAL)
    last = DayField(required=False)
    added = _screens()


class OfferTermsSerializer(Input):
    goal = Count()
    cpm = AmountField()
    price = AmountField(help_text="Before tax.")
    first = DayField(source="brief.first")
    last = DayField(source="brief.last")
    from_hour = Count(source="brief.from_hour")
    until_hour = Count(source="brief.until_hour")
    weekdays = ListField(child=Count(), source="brief.weekdays")
    bearable_fall = serializers.FloatField(
        allow_null=True,
        help_text="How far audiences can fall below the forecast with the goal still delivered.",
    )


class OfferSerializer(OfferTermsSerializer):
    fits = serializers.BooleanField()
    most = Count(help_text="The greatest goal that can be promised.")
    screens = ListField(child=CodeField(Face.objects.all()))
    left_out = Count(help_text="Screens with no rate, audience figures or room, or not on sale.")
    measured_part = serializers.FloatField(help_text="Of the audience, the part on screens with a counter.")
    nearest = OfferTermsSerializer(many=True, source="others", help_text="Offers that fit, if this does not.")


class CampaignDeliverySerializer(Input):
    plays = Count()
    impressions = Count()
    measured = Count()
    estimated = Count()
    invoiced = Count(help_text="The impressions that are frozen on invoices.")
    spend = AmountField()


class CampaignSerializer(Input):
    id = Count(source="contract.pk")
    reference = serializers.CharField(source="contract.reference")
    advertiser = Count(source="contract.advertiser_id")
    name = serializers.CharField(source="contract.name")
    status = serializers.CharField(source="contract.status")
    first = DayField()
    last = DayField()
    goal = Count()
    cpm = AmountField()
    price = AmountField()
    delivered = CampaignDeliverySerializer(source="total")
    by_screen = serializers.DictField(child=CampaignDeliverySerializer(), source="by_code")
    expected = Count(source="outlook.expected", allow_null=True, help_text="By its end, at the last plan.")
    risk = serializers.CharField(source="outlook.risk", default="", help_text="Why it may end short.")

    def to_representation(self, contract: Contract) -> Any:
        return super().to_representation(Progress(contract, self.context.get("readings")))


class ShortPages(Paging):
    default_limit = 10  # each row is a report on every screen's delivery


@served_at("campaigns")
class Campaigns(AsksForApproval, Records):
    area = "sales"
    queryset = campaigns().order_by("pk")
    serializer_class = CampaignSerializer
    pagination_class = ShortPages
    filterset_fields = {"advertiser": ["exact"], "status": ["exact"]}

    def get_serializer(self, *args: Any, **options: Any) -> Any:
        if options.get("many"):
            options["context"] = {**self.get_serializer_context(), "readings": Readings(args[0])}
        return super().get_serializer(*args, **options)

    @post_action()
    @takes(BriefSerializer, is_costly=True, responses=OfferSerializer)
    def offer(self, advertiser: Advertiser, **brief: Any) -> Response:
        """The price, how much can be promised, and the nearest offers that fit. It claims nothing."""
        return Response(OfferSerializer(make_offer(advertiser, Brief(**brief))).data)

    @takes(NewCampaignSerializer, is_costly=True)
    def create(
        self, advertiser: Advertiser, name: str, price: Decimal | None = None, **brief: Any
    ) -> Response:
        """Hold the impressions for a few days. A CPM that needs approval leaves it a `draft` until then."""
        return self.answer(
            hold_campaign(advertiser, Brief(**brief), name, by=self.user, price_seen=price), 201
        )

    @step(CampaignChangeSerializer, is_costly=True)
    def change(self, contract: Contract, **changes: Any) -> None:
        """Another goal or last day, or more screens, at the same CPM."""
        change_campaign(contract, by=self.user, **changes)
