"""Proposals: for their advertiser, and for whoever has the link, who may also answer one that staff sent."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import amendments, proposals
from ooh_market.contracts.models import Amendment, Contract
from ooh_market.contracts.summaries import summarise
from ooh_market.orders import signing
from ooh_market.orders.models import LossReason, Proposal, SignedOrder
from ooh_market.portal.browse_views import map_markers
from waypost.core.limits import client_address, within_limit
from waypost.core.pdf import pdf_response
from waypost.errors import Refusal

OPENINGS_A_MINUTE, ANSWERS_AN_HOUR = 30, 20


class Answer(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    thanks: str

    def give(self, request: HttpRequest, contract: Contract) -> None:
        raise NotImplementedError


class Accept(Answer):
    prefix, thanks = "accept", "Thank you. It is booked, and we have mailed you a confirmation."
    signer = forms.CharField(label="Your full name", max_length=200)
    position = forms.CharField(label="Your position", max_length=200, required=False)
    email = forms.EmailField(label="Your email address", max_length=254)
    po = forms.CharField(label="PO number", max_length=100, required=False)
    agrees = forms.BooleanField(label="I may order for this business, and I accept the PDF and its terms")

    def give(self, request: HttpRequest, contract: Contract) -> None:
        del self.cleaned_data["agrees"]
        signing.sign(contract, address=client_address(request), **self.cleaned_data)


class Change(Answer):
    prefix, thanks = "change", "We have your message, and will send a new proposal."
    message = forms.CharField(
        label="What should change?", max_length=1000, widget=forms.Textarea({"rows": 3})
    )

    def give(self, request: HttpRequest, contract: Contract) -> None:
        signing.ask_for_changes(contract, **self.cleaned_data)


class Decline(Answer):
    prefix, thanks = "decline", "Thank you for telling us."
    reason = forms.ChoiceField(
        label="Why?", choices=[each for each in LossReason.choices if each[0] != LossReason.SILENCE]
    )
    note = forms.CharField(label="Anything else?", max_length=1000, required=False)

    def give(self, request: HttpRequest, contract: Contract) -> None:
        signing.decline(contract, **self.cleaned_data)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def proposal(request: HttpRequest, token: str) -> HttpResponseBase:
    if _is_over_limit(request):
        return render(request, "portal/slow_down.html", status=429)
    contract = get_object_or_404(Contract, share_token=token)
    offer = Proposal.objects.open().filter(contract=contract).first()
    initial = {"revision": offer and offer.revision, "po": contract.po}
    answers: dict[Any, Answer] = {each.prefix: each(initial=initial) for each in (Accept, Change, Decline)}
    if chosen := answers.get(request.POST.get("answer")):
        sent = answers[chosen.prefix] = type(chosen)(request.POST)
        try:
            if sent.is_valid():
                if not within_limit(f"answers:{contract.pk}", ANSWERS_AN_HOUR, 3600):
                    raise Refusal("That is too many answers at once. Try again in an hour.")
                sent.give(request, contract)
                messages.success(request, sent.thanks)
                return redirect(request.path)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            contract.refresh_from_db()
            # What was typed stays, now as an answer to the version that the page shows.
            answers[chosen.prefix] = type(chosen)(
                initial=sent.cleaned_data | {"revision": initial["revision"]}
            )
    summary = summarise(contract)
    is_free = {line.face: line not in summary.gone for line in summary.lines}
    context = {
        "contract": contract,
        "summary": summary,
        "markers": [each | {"url": ""} for each in map_markers(is_free)],
        "offer": offer,
        "obstacle": offer and signing.why_not_signable(offer),
        "answers": answers,
        "answered": request.POST.get("answer"),
        "order": contract.signed_orders.filter(is_attached=False).first(),
    }
    return render(request, "portal/proposal.html", context)


@require_safe
@never_cache
def proposal_pdf(request: HttpRequest, token: str) -> HttpResponseBase:
    """The very file that was signed, or that would be. Any other proposal is printed as it stands."""
    if _is_over_limit(request):
        return render(request, "portal/slow_down.html", status=429)
    contract = get_object_or_404(Contract, share_token=token)
    if order := contract.signed_orders.filter(is_attached=False).first():
        return signing.download(order.document, f"{contract.reference} signed")
    offer = Proposal.objects.open().filter(contract=contract).first()
    if offer and signing.is_current(offer):
        with suppress(Refusal):  # it changed while it was being printed
            return signing.download(signing.document_of(offer), contract.reference)
    return pdf_response(proposals.proposal_pdf(contract), contract.reference)


@require_safe
@advertiser_view
def contract_pdf(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponseBase:
    contract = get_object_or_404(Contract.objects.open_to(advertiser), pk=contract_id)
    return pdf_response(proposals.proposal_pdf(contract), contract.reference)


@require_safe
@advertiser_view
def signed_order(request: HttpRequest, advertiser: Advertiser, order_id: int) -> HttpResponseBase:
    order = get_object_or_404(SignedOrder, pk=order_id, contract__in=Contract.objects.bought_by(advertiser))
    return signing.download(order.document, f"{order.contract.reference} signed")


@require_safe
@advertiser_view
def amendment_pdf(request: HttpRequest, advertiser: Advertiser, amendment_id: int) -> HttpResponseBase:
    amendment = get_object_or_404(
        Amendment, pk=amendment_id, contract__in=Contract.objects.bought_by(advertiser)
    )
    return pdf_response(amendments.amendment_pdf(amendment), f"{amendment.contract.reference} {amendment}")


def _is_over_limit(request: HttpRequest) -> bool:
    return not within_limit(f"proposals:{client_address(request)}", OPENINGS_A_MINUTE, 60)
