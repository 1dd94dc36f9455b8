"""Sending and fetching print files, which the portal and the admin do alike."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ooh_market.artwork.print_files import send_print_file
from ooh_market.contracts.models import Contract
from waypost.core.console import attempt
from waypost.core.papers import MAX_MEGABYTES, download
from waypost.errors import Refusal


class PrintForm(forms.Form):
    pdf = forms.FileField(
        label="PDF",
        widget=forms.FileInput({"accept": "application/pdf"}),
        help_text=f"Up to {MAX_MEGABYTES} MB.",
    )
    note = forms.CharField(max_length=300, required=False, help_text="Which faces it is for, and its scale.")


def print_response(request: HttpRequest, contract: Contract, back_to: str) -> HttpResponseBase:
    """A POST sends a file, and `?file=` fetches one."""
    user: Any = request.user

    def send() -> None:
        if not (form := PrintForm(request.POST, request.FILES)).is_valid():
            raise Refusal(" ".join(str(errors[0]) for errors in form.errors.values()))
        send_print_file(contract, form.cleaned_data["pdf"], form.cleaned_data["note"], by=user)

    if request.method == "POST":
        attempt(request, send, "The print file is sent.")
    elif wanted := request.GET.get("file"):
        if not (sent := next((each for each in contract.print_files.all() if str(each.pk) == wanted), None)):
            raise Http404
        return download(request, sent.file, sent.name)
    return redirect(back_to, contract.pk)
