from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.models import Invoice
from waypost.core.limits import client_address, within_limit
from waypost.core.models import Installation
from waypost.core.pdf import pdf_response

OPENINGS_A_MINUTE = 60


@advertiser_view
def invoices(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    own = Invoice.objects.filter(payer=advertiser)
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
    own = get_object_or_404(Invoice, pk=pk, payer=advertiser)
    return pdf_response(invoice_pdf(own), own.number)


@require_safe
@never_cache
def shared_invoice(request: HttpRequest, token: str) -> HttpResponseBase:
    """The link in an invoice's mail, which an accounts clerk opens without a login."""
    if not within_limit(f"invoices:{client_address(request)}", OPENINGS_A_MINUTE, 60):
        return render(request, "portal/slow_down.html", status=429)
    shared = get_object_or_404(Invoice, token=token)
    return pdf_response(invoice_pdf(shared), shared.number)
