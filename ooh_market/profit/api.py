from datetime import date
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from ooh_market.profit.report import GROUPINGS, FaceRows, Report
from waypost.api.base import AmountField, DayField, Input, Resource, served_at, takes


class ProfitQuerySerializer(Input):
    first = DayField(help_text="Any day of the first month.")
    last = DayField(help_text="Any day of the last month.")
    by = serializers.ChoiceField(GROUPINGS, default="face")
    area = serializers.CharField(max_length=100, default="")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if values["last"] < values["first"]:
            raise serializers.ValidationError({"last": "It cannot be before the first."})
        return values


class ProfitRowSerializer(Input):
    key = serializers.CharField(allow_null=True, help_text="A face's or site's id, an area, or a month.")
    kind = serializers.CharField(help_text="What the key names. Empty for what belongs to no face.")
    name = serializers.CharField()
    revenue = AmountField(source="money.revenue", help_text="Earned, net of commission.")
    rent = AmountField(source="money.rent")
    other_costs = AmountField(source="money.other_costs")
    profit = AmountField(source="money.profit")
    occupancy = serializers.FloatField(allow_null=True, help_text="In percent, like the next two.")
    of_card = serializers.FloatField(allow_null=True)
    on_last_year = serializers.FloatField(allow_null=True)


@served_at("profit")
class Profits(Resource):
    area = "sites"
    serializer_class = ProfitRowSerializer
    filter_backends = ()

    @takes(query=ProfitQuerySerializer, is_costly=True, responses={200: ProfitRowSerializer(many=True)})
    def list(self, first: date, last: date, by: str, area: str) -> Response:
        """For whole months, as the Profit page shows it."""
        report = Report(first.replace(day=1), last, area)
        rows: Any = FaceRows(report) if by == "face" else report.rows(by)
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)
