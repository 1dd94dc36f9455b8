from typing import Any

from rest_framework import serializers

from billboards.inventory.models import Site
from ooh_market.sites.models import Cost, Landlord, Lease, Permit
from ooh_market.sites.notices import renew_permit
from waypost.api.base import CodeField, Records, served_at, step
from waypost.files.bulk_writes import bulk_write


class SiteSerializer(serializers.ModelSerializer[Site]):
    faces = serializers.SlugRelatedField[Any]("code", many=True, read_only=True)

    class Meta:
        model = Site
        fields = "__all__"


class LandlordSerializer(serializers.ModelSerializer[Landlord]):
    class Meta:
        model = Landlord
        fields = "__all__"


class LeaseSerializer(serializers.ModelSerializer[Lease]):
    faces = serializers.SlugRelatedField[Any]("code", many=True, read_only=True)

    class Meta:
        model = Lease
        exclude = ["seen_on"]


class PermitSerializer(serializers.ModelSerializer[Permit]):
    faces = serializers.SlugRelatedField[Any]("code", many=True, read_only=True)

    class Meta:
        model = Permit
        exclude = ["seen_on"]


class CostSerializer(serializers.ModelSerializer[Cost]):
    face = CodeField()

    class Meta:
        model = Cost
        fields = "__all__"


@served_at("sites")
class Sites(Records):
    area = "sites"
    queryset = Site.objects.prefetch_related("faces").order_by("pk")
    serializer_class = SiteSerializer
    filterset_fields = {"faces__code": ["iexact"]}


@served_at("landlords")
class Landlords(Records):
    area = "sites"
    queryset = Landlord.objects.order_by("pk")
    serializer_class = LandlordSerializer
    filterset_fields = {"name": ["iexact"]}


@served_at("leases")
class Leases(Records):
    area = "sites"
    queryset = Lease.objects.prefetch_related("faces").order_by("pk")
    serializer_class = LeaseSerializer
    filterset_fields = {"code": ["iexact"], "landlord": ["exact"], "faces__code": ["iexact"], "end": ["lte"]}
    create = bulk_write("leases")


@served_at("permits")
class Permits(Records):
    area = "sites"
    queryset = Permit.objects.prefetch_related("faces").order_by("pk")
    serializer_class = PermitSerializer
    filterset_fields = {"code": ["iexact"], "faces__code": ["iexact"], "expires": ["lte"]}
    create = bulk_write("permits")

    @step()
    def renew(self, permit: Permit) -> None:
        """For another year. Its fee becomes a cost today."""
        renew_permit(permit)


@served_at("costs")
class Costs(Records):
    area = "sites"
    queryset = Cost.objects.select_related("face").order_by("pk")
    serializer_class = CostSerializer
    filterset_fields = {"face__code": ["iexact"], "date": ["gte", "lte"]}
    create = bulk_write("costs")
