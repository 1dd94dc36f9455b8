"""What a payer sees: an invoice's page, which needs no login, and its statement."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice, InvoiceSettings
from ooh_market.billing.payments import payable
from ooh_market.billing.views import OPENINGS_A_MINUTE
from ooh_market.collecting import statements
from ooh_market.collecting.chasing import open_dispute
from waypost.cards.paying import start_payment, takes_cards
from waypost.core import mail
from waypost.core.limits import client_address, within_limit
from waypost.core.money import round_money
from waypost.core.pdf import pdf_response
from waypost.errors import Conflict, Refusal


class QueryForm(forms.Form):
    reason = forms.CharField(label="What is wrong?", max_length=1000, widget=forms.Textarea({"rows": 3}))


@never_cache
def pay_invoice(request: HttpRequest, token: str) -> HttpResponse:
    if _is_too_often(request):
        return render(request, "portal/slow_down.html", status=429)
    invoice = get_object_or_404(Invoice.objects.with_balance(), token=token, corrects=None)
    form, owed = QueryForm(request.POST if "reason" in request.POST else None), payable(invoice)
    try:
        if "amount" in request.POST:
            if request.POST["amount"] != str(owed):
                raise Conflict(f"What is owed has changed to {invoice.written(owed)}.")
            return redirect(
                start_payment(invoice, round_money(owed), str(invoice), return_to=request.path).url
            )
        if form.is_valid():
            dispute = open_dispute(invoice, form.cleaned_data["reason"])
            mail.send_to_operator("ooh_market/collecting/mail/disputed.txt", dispute=dispute)
            messages.success(request, "Thank you. We will look into it, and send no reminder meanwhile.")
            return redirect(request.path)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(request.path)
    context = {
        "invoice": invoice,
        "owed": owed,
        "form": form,
        "takes_cards": takes_cards(),
        "payment_details": InvoiceSettings.current().payment_details or invoice.payment_details,
    }
    return render(request, "ooh_market/collecting/pay.html", context)


@advertiser_view
def statement(request: HttpRequest, advertiser: Advertiser) -> HttpResponseBase:
    return _download(statements.statement_of(advertiser, *statements.usual_days()))


@require_safe
@never_cache
def shared_statement(request: HttpRequest, token: str) -> HttpResponseBase:
    if _is_too_often(request):
        return render(request, "portal/slow_down.html", status=429)
    if not (shared := statements.statement_at(token)):
        raise Http404
    return _download(shared)


def _download(shown: statements.Statement) -> HttpResponseBase:
    return pdf_response(statements.statement_pdf(shown), f"Statement {shown.last}")


def _is_too_often(request: HttpRequest) -> bool:
    return not within_limit(f"invoices:{client_address(request)}", OPENINGS_A_MINUTE, 60)
