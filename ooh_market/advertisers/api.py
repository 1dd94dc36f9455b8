from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ooh_market.advertisers.models import Advertiser, Contact, Rep
from waypost.api.base import Records, served_at, takes
from waypost.errors import Refusal


class AdvertiserSerializer(serializers.ModelSerializer[Advertiser]):
    class Meta:
        model = Advertiser
        fields = [
            "id",
            "name",
            "industry",
            "status",
            "postal_address",
            "latitude",
            "longitude",
            "is_agency",
            "agency",
            "commission_percent",
            "payment_days",
            "rep",
        ]
        read_only_fields = ["status"]


@served_at("advertisers")
class Advertisers(Records):
    area = "sales"
    queryset = Advertiser.objects.order_by("pk")
    serializer_class = AdvertiserSerializer
    filterset_fields = {
        "name": ["iexact"],
        "industry": ["iexact"],
        "status": ["exact"],
        "is_agency": ["exact"],
        "agency": ["exact"],
    }

    @takes(AdvertiserSerializer)
    def create(self, **fields: Any) -> Response:
        if fields.get("is_agency") and fields.get("agency"):
            raise Refusal("An agency cannot be another agency's client.")
        return self.answer(Advertiser.objects.create(**fields), 201)


class ContactSerializer(serializers.ModelSerializer[Contact]):
    class Meta:
        model = Contact
        fields = ["id", "advertiser", "name", "email", "phone", "is_buyer", "is_artwork", "is_accounts"]


@served_at("contacts")
class Contacts(Records):
    area = "sales"
    queryset = Contact.objects.order_by("pk")
    serializer_class = ContactSerializer
    filterset_fields = {"advertiser": ["exact"], "email": ["iexact"]}

    @takes(ContactSerializer)
    def create(self, **fields: Any) -> Response:
        return self.answer(Contact.objects.create(**fields), 201)

    def destroy(self, request: Request, pk: str) -> Response:
        self.get_object().delete()
        return Response(status=204)


class RepSerializer(serializers.ModelSerializer[Rep]):
    class Meta:
        model = Rep
        fields = ["id", "name", "commission_percent"]


@served_at("reps")
class Reps(Records):
    area = "sales"
    queryset = Rep.objects.order_by("pk")
    serializer_class = RepSerializer
