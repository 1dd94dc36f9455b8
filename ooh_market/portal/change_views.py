"""Renewing, and asking to extend, end or cancel. The first click shows the cost, and the second confirms."""

from datetime import date
from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.formats import date_format

from ooh_market.advertisers.actions import checked
from ooh_market.contracts import changes, negotiation, renewals
from ooh_market.contracts.models import Contract
from ooh_market.portal.contract_views import contract_action
from ooh_market.sales import previews
from waypost.accounts.models import User
from waypost.core.forms import DayField
from waypost.errors import Refusal

CHANGES = {"extend": "Extend", "end": "End early", "cancel": "Cancel"}


class ChangeForm(forms.Form):
    change = forms.ChoiceField(choices=CHANGES, required=False)
    last = DayField(label="New last day", required=False)
    message = forms.CharField(max_length=1000, required=False)


@contract_action
def renew(request: HttpRequest, contract: Contract, by: User) -> HttpResponse:
    if earlier := renewals.renewal_of(contract):
        return redirect(earlier)
    change = partial(renewals.renew, contract, by=by)
    shown = previews.preview(contract, change)
    if request.POST.get("previewed") != shown.version:
        note = "The faces are held for you if they are free. You then request the booking."
        return _review(request, contract, shown, "Renew", "Renew at this price", note, {})
    return redirect(previews.confirm(contract, change, shown.version))


@contract_action
def ask_for_change(request: HttpRequest, contract: Contract, by: User) -> HttpResponse:
    asked = checked(ChangeForm(request.POST)).cleaned_data
    message, last = asked["message"], asked["last"]
    if asked["change"]:
        shown = previews.preview(contract, _change(contract, asked["change"], last))
        title = CHANGES[asked["change"]]
        if request.POST.get("previewed") != shown.version:
            note = "Nothing changes until we agree to it. We will answer by mail."
            typed = {name: request.POST.get(name, "") for name in asked}
            return _review(request, contract, shown, title, "Ask for this change", note, typed)
        when = "" if asked["change"] == "cancel" else f", with {date_format(last)} as the last day"
        message = f"{title}{when}, for a new total of {shown.after.label}. {message}"
    elif not message:
        raise Refusal("Choose a change, or tell us what you would like.")
    negotiation.ask_for_change(contract, message, by=by)
    messages.success(request, "We have your message, and will answer by mail.")
    return redirect(contract)


def _change(contract: Contract, name: str, last: date | None) -> previews.Change:
    if name == "cancel":
        return partial(changes.cancel, contract, by=None)
    if not last:
        raise Refusal("Give the new last day.")
    return partial(changes.extend if name == "extend" else changes.end_early, contract, last, by=None)


def _review(
    request: HttpRequest,
    contract: Contract,
    preview: previews.Preview,
    title: str,
    button: str,
    note: str,
    typed: dict[str, str],
) -> HttpResponse:
    context = {"title": title, "button": button, "note": note, "typed": typed, "preview": preview}
    has_moved = "previewed" in request.POST
    return render(request, "portal/change.html", context | {"contract": contract, "has_moved": has_moved})
