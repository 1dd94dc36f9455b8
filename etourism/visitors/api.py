from rest_framework import serializers

from etourism.visitors.models import Click
from waypost.api.base import CodeField, Log, served_at
from waypost.files.bulk_writes import bulk_write


class ClickSerializer(serializers.ModelSerializer[Click]):
    trip = CodeField()

    class Meta:
        model = Click
        fields = ["id", "visitor", "trip", "time", "served_list", "position"]


@served_at("clicks")
class Clicks(Log):
    area = "trips"
    queryset = Click.objects.select_related("trip")
    serializer_class = ClickSerializer
    filterset_fields = {"trip__code": ["iexact"], "time": ["gte", "lt"]}
    create = bulk_write("clicks")
