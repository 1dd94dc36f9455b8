from datetime import date
from functools import cached_property
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    DaysSerializer,
    Input,
    Log,
    Resource,
    post_action,
    served_at,
    takes,
)
from waypost.ledger import months
from waypost.ledger.faces import month_end
from waypost.ledger.models import Leg


class LegSerializer(serializers.ModelSerializer[Leg]):
    amount = AmountField(help_text="A debit or, if negative, a credit.")
    party = serializers.CharField(source="party.name", default=None, allow_null=True)
    face = CodeField(allow_null=True)
    source = serializers.CharField(source="entry.label")  # type: ignore[assignment]
    arose_on = DayField(source="entry.arose_on", allow_null=True, help_text="Only if that day was closed.")

    class Meta:
        model = Leg
        fields = ["id", "entry", "day", "arose_on", "account", "amount", "party", "face", "source"]


@served_at("journal")
class Journal(Log):
    """Every debit and credit, in the order that they were entered. None ever changes."""

    area = "billing"
    queryset = Leg.objects.select_related("entry", "party", "face")
    serializer_class = LegSerializer
    filterset_fields = {"account": ["exact"], "day": ["gte", "lte"]}


class MovementSerializer(Input):
    account = serializers.CharField()
    opening = AmountField()
    debits = AmountField()
    credits = AmountField()
    closing = AmountField()


class MonthSerializer(Input):
    first = DayField()
    last = DayField()
    is_closed = serializers.SerializerMethodField()
    entries = serializers.IntegerField()
    debits = AmountField()
    credits = AmountField()
    movements = MovementSerializer(many=True)

    def get_is_closed(self, month: months.Month) -> bool:
        return month.last <= self._closed_through

    @cached_property
    def _closed_through(self) -> date:
        return months.closed_through() or date.min


class WhichMonthSerializer(Input):
    day = DayField(help_text="Any day of the month.")


@served_at("months")
class Months(Resource):
    area = "billing"
    serializer_class = MonthSerializer
    pagination_class = None
    filter_backends = []

    @takes(query=DaysSerializer, is_costly=True)
    def list(self, first: date, last: date) -> Response:
        """The months that those days touch, each with its movements by account and its control totals."""
        found = months.months_in_use(first.replace(day=1), month_end(last))
        return Response(MonthSerializer(list(months.read_months(found)), many=True).data)

    @post_action()
    @takes(WhichMonthSerializer, is_costly=True, responses=MonthSerializer)
    def close(self, day: date) -> Response:
        """Close that month and all before it. What arrives late is entered in the first open one."""
        months.close_month(day)
        return _month(day)

    @post_action()
    @takes(WhichMonthSerializer, is_costly=True, responses=MonthSerializer)
    def reopen(self, day: date) -> Response:
        months.reopen_month(day)
        return _month(day)


def _month(day: date) -> Any:
    return Response(MonthSerializer(months.read_month(day.replace(day=1))).data)
