from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.calls.drafting import draft_proposal
from ooh_market.calls.models import Call, CallQuerySet, LikelyBuyer
from waypost.api.base import CodeField, Input, Records, post_action, served_at, takes


class LikelyBuyerSerializer(serializers.ModelSerializer[LikelyBuyer]):
    class Meta:
        model = LikelyBuyer
        fields = ["advertiser", "share", "reason"]


class CallSerializer(serializers.ModelSerializer[Call]):
    kind = serializers.CharField(help_text="`vacancy` or `renewal`.")
    face = CodeField()
    buyers = LikelyBuyerSerializer(many=True, source="to_call")

    class Meta:
        model = Call
        fields = [
            *("id", "kind", "face", "contract", "other_faces", "first", "last"),
            *("price", "margin", "chance", "buyers", "found_at"),
        ]


class CalledSerializer(Input):
    advertiser = serializers.PrimaryKeyRelatedField(
        queryset=Advertiser.objects.filter(is_agency=False), pk_field=serializers.IntegerField()
    )


class DraftedSerializer(Input):
    contract = serializers.IntegerField(help_text="The plan's id.")


class CallFilters(filters.FilterSet):
    rep = extend_schema_field(int)(filters.ModelChoiceFilter(queryset=Rep.objects.all(), method="of_rep"))

    def of_rep(self, calls: CallQuerySet, name: str, rep: Rep) -> CallQuerySet:
        return calls.of_rep(rep)


@served_at("calls")
class Calls(Records):
    area = "sales"
    queryset = Call.objects.all()
    serializer_class = CallSerializer
    filterset_class = CallFilters

    def get_queryset(self) -> Any:
        return Call.objects.open().in_full()

    @post_action(detail=True, filter_backends=[])
    @takes(CalledSerializer, responses=DraftedSerializer)
    def draft(self, advertiser: Advertiser) -> Response:
        """Make a plan for that advertiser, or a renewal if the contract is theirs. Nothing is held."""
        return Response({"contract": draft_proposal(self.get_object(), advertiser, by=self.user).pk})
