from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from ooh_market.advertisers.models import Advertiser
from waypost.api.base import Records, served_at, takes


class AdvertiserSerializer(serializers.ModelSerializer[Advertiser]):
    class Meta:
        model = Advertiser
        fields = ["id", "name", "industry", "status", "postal_address", "latitude", "longitude"]
        read_only_fields = ["status"]


@served_at("advertisers")
class Advertisers(Records):
    area = "sales"
    queryset = Advertiser.objects.order_by("pk")
    serializer_class = AdvertiserSerializer
    filterset_fields = {"name": ["iexact"], "industry": ["iexact"], "status": ["exact"]}

    @takes(AdvertiserSerializer)
    def create(self, **fields: Any) -> Response:
        return self.answer(Advertiser.objects.create(**fields), 201)
