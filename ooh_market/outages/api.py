from rest_framework import serializers

from ooh_market.outages import credits
from ooh_market.outages.models import OutageCredit
from waypost.api.base import Records, served_at, step


class OutageCreditSerializer(serializers.ModelSerializer[OutageCredit]):
    contract = serializers.IntegerField(source="line.contract_id")
    status = serializers.CharField(help_text="draft, given or waived")

    class Meta:
        model = OutageCredit
        fields = "__all__"


@served_at("outage-credits")
class OutageCredits(Records):
    area = "billing"
    queryset = OutageCredit.objects.select_related("line").order_by("pk")
    serializer_class = OutageCreditSerializer
    filterset_fields = {"status": ["exact"], "outage": ["exact"]}

    @step()
    def give(self, credit: OutageCredit) -> None:
        credits.give(credit, by=self.user)

    @step()
    def waive(self, credit: OutageCredit) -> None:
        credits.waive(credit)
