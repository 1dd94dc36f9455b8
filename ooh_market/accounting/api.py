from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from ooh_market.accounting.views import ubl_response
from ooh_market.billing.models import Invoice
from waypost.api.base import Resource, served_at


@served_at("e-invoices")
class EInvoices(Resource):
    area = "billing"
    queryset = Invoice.objects.all()

    @extend_schema(responses={(200, "application/xml"): OpenApiTypes.BINARY})
    def retrieve(self, request: Request, pk: str) -> Any:
        """The invoice or credit note with that id, as EN 16931 UBL."""
        return ubl_response(self.get_object())
