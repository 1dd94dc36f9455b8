from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers
from rest_framework.response import Response

from billboards.crews import orders
from billboards.crews.models import Crew, Outage, WorkOrder, WorkReport
from billboards.inventory.models import Face
from waypost.api.base import CodeField, DayField, Input, PlainRecords, Records, served_at, step, takes
from waypost.errors import Refusal


def _crew_field(**options: Any) -> Any:
    crews, ids = Crew.objects.all(), serializers.IntegerField()
    return serializers.PrimaryKeyRelatedField(queryset=crews, pk_field=ids, allow_null=True, **options)


class CrewSerializer(serializers.ModelSerializer[Crew]):
    class Meta:
        model = Crew
        exclude = ["token_hash"]


class WorkReportSerializer(serializers.ModelSerializer[WorkReport]):
    class Meta:
        model = WorkReport
        exclude = ["id", "key", "order"]


class WorkOrderSerializer(serializers.ModelSerializer[WorkOrder]):
    face = CodeField()
    kind, status = serializers.CharField(), serializers.CharField()
    reports = WorkReportSerializer(many=True)

    class Meta:
        model = WorkOrder
        fields = "__all__"


class NewWorkOrderSerializer(Input):
    kind = serializers.RegexField(r"^(repair|change)\Z", help_text="repair or change")
    face = CodeField(Face.objects.all())
    due = DayField()
    crew = _crew_field(default=None)
    instructions = serializers.CharField(max_length=2000, default="")


class AssignmentSerializer(Input):
    crew = _crew_field()


class WorkDoneSerializer(Input):
    day = DayField()
    note = serializers.CharField(max_length=4000, default="")


class OutageSerializer(serializers.ModelSerializer[Outage]):
    face = CodeField(Face.objects.all())
    first, last = DayField(), DayField(default=None, allow_null=True)

    class Meta:
        model = Outage
        fields = "__all__"


class OutageEndSerializer(Input):
    last = DayField()


@served_at("crews")
class Crews(Records):
    area = "inventory"
    queryset = Crew.objects.order_by("pk")
    serializer_class = CrewSerializer


@served_at("work-orders")
class WorkOrders(PlainRecords):
    area = "inventory"
    queryset = WorkOrder.objects.select_related("face").prefetch_related("reports").order_by("pk")
    serializer_class = WorkOrderSerializer
    filterset_fields = {
        "status": ["exact"],
        "crew": ["exact"],
        "face__code": ["iexact"],
        "due": ["gte", "lte"],
    }

    @takes(NewWorkOrderSerializer)
    def create(self, **asked: Any) -> Response:
        """Postings and removals order themselves, a week ahead."""
        return self.answer(orders.order_work(**asked), 201)

    @step(AssignmentSerializer)
    def assign(self, order: WorkOrder, crew: Crew | None) -> None:
        orders.assign(order, crew)

    @step(WorkDoneSerializer)
    def done(self, order: WorkOrder, **report: Any) -> None:
        if problem := orders.report_work(order, by="The office", **report).problem:
            raise Refusal(problem)

    @step()
    def cancel(self, order: WorkOrder) -> None:
        orders.cancel(order)


@served_at("outages")
class Outages(Records):
    area = "inventory"
    queryset = Outage.objects.select_related("face").order_by("pk")
    serializer_class = OutageSerializer
    filterset_fields = {"face__code": ["iexact"], "last": ["isnull"]}

    @takes(OutageSerializer)
    def create(self, **fields: Any) -> Response:
        """It orders a repair, and drafts a credit for each booking on the face."""
        return self.answer(_saved(Outage(**fields)), 201)

    @step(OutageEndSerializer)
    def end(self, outage: Outage, last: Any) -> None:
        outage.last = last
        _saved(outage)


def _saved(outage: Outage) -> Outage:
    try:
        outage.clean()
    except ValidationError as error:
        raise serializers.ValidationError(error.message_dict) from None
    orders.save_outage(outage)
    return outage
