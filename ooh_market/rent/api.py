from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from ooh_market.rent import statements
from ooh_market.rent.documents import statement_pdf
from ooh_market.rent.models import RentLine, RentStatement
from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    Input,
    PlainRecords,
    served_at,
    step,
    takes,
)
from waypost.core.pdf import pdf_response


class RentLineSerializer(serializers.ModelSerializer[RentLine]):
    lease = CodeField()
    revenue, fixed, share, true_up = AmountField(), AmountField(), AmountField(), AmountField()
    paid_elsewhere, stated_before, amount = AmountField(), AmountField(), AmountField()

    class Meta:
        model = RentLine
        exclude = ["id", "statement"]


class RentStatementSerializer(serializers.ModelSerializer[RentStatement]):
    lines = RentLineSerializer(many=True)

    class Meta:
        model = RentStatement
        fields = "__all__"


class RentRunSerializer(Input):
    through = DayField(help_text="The last day of a month.")
    paid_on = DayField(required=False, help_text="Also records each new statement as paid on this day.")


class RentRunResultSerializer(Input):
    statements = serializers.ListField(child=serializers.IntegerField(), help_text="The new ones' ids.")


class RentPaymentSerializer(Input):
    day = DayField()
    reference = serializers.CharField(max_length=100, default="")


@served_at("rent-statements")
class RentStatements(PlainRecords):
    area = "sites"
    queryset = RentStatement.objects.prefetch_related("lines__lease").order_by("pk")
    serializer_class = RentStatementSerializer
    filterset_fields = {"landlord": ["exact"], "through": ["exact"], "paid_on": ["isnull"]}

    @takes(RentRunSerializer, is_costly=True, responses={200: RentRunResultSerializer})
    def create(self, **asked: Any) -> Response:
        """The rent run: a statement for each landlord who is owed rent that is on none yet."""
        return Response({"statements": [each.pk for each in statements.run_rent(**asked)]})

    @extend_schema(responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def pdf(self, request: Request, pk: str) -> Any:
        return pdf_response(statement_pdf(self.get_object()), f"rent-statement-{pk}")

    @step(RentPaymentSerializer)
    def pay(self, statement: RentStatement, **payment: Any) -> None:
        statements.record_payment(statement, **payment)
