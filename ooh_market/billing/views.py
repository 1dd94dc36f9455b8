from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.models import Invoice
from waypost.core.models import Installation
from waypost.core.pdf import pdf_response


@advertiser_view
def invoices(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    own = Invoice.objects.filter(contract__advertiser=advertiser)
    unpaid, today = own.unpaid().values_list("balance", "due_on"), Installation.current().today()
    context = {
        "page": Paginator(own.with_balance().select_related("contract"), 20).get_page(
            request.GET.get("page")
        ),
        "owed": sum(balance for balance, _ in unpaid),
        "overdue": sum(balance for balance, due_on in unpaid if due_on < today),
    }
    return render(request, "ooh_market/billing/portal_invoices.html", context)


@advertiser_view
def invoice(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponseBase:
    own = get_object_or_404(Invoice, pk=pk, contract__advertiser=advertiser)
    return pdf_response(invoice_pdf(own), own.number)
