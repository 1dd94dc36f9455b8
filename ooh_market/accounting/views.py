from io import BytesIO

from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ooh_market.accounting.ubl import invoice_ubl, why_not
from ooh_market.billing.models import Invoice


def ubl_response(invoice: Invoice) -> FileResponse:
    name = f"{invoice.number.replace('/', '-')}.xml"
    return FileResponse(
        BytesIO(invoice_ubl(invoice)), as_attachment=True, filename=name, content_type="application/xml"
    )


@require_safe
@never_cache
def shared_e_invoice(request: HttpRequest, token: str) -> HttpResponseBase:
    if why_not(invoice := get_object_or_404(Invoice, token=token)):
        raise Http404
    return ubl_response(invoice)
