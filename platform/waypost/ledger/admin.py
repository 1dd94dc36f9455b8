"""Finance's view of the ledger: its entries, and a trial balance."""

from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.pickers import Picker
from waypost.jobs.queue import enqueue
from waypost.ledger import (
    balances,
    month_pages,  # noqa: F401  (it registers its pages)
)
from waypost.ledger.models import PROFIT_COLUMNS, Account, Books, Leg, Party

PAGE_SIZE = 50
MAY_READ = "ledger.view_entry"


def _faces() -> QuerySet[Any]:
    model: Any = Leg._meta.get_field("face").related_model
    return model.objects.all()


PARTIES = Picker("parties", MAY_READ, Party.objects.all, ["name"])
FACES = Picker("ledger-faces", MAY_READ, _faces, ["code", "name"])


class EntriesForm(forms.Form):
    account = forms.ChoiceField(choices=[("", "All"), *Account.choices], required=False)
    party = forms.ModelChoiceField(PARTIES.records(), required=False, widget=PARTIES.one())
    face = forms.ModelChoiceField(FACES.records(), required=False, widget=FACES.one())
    first = DayField(label="From", required=False)
    last = DayField(label="To", required=False)
    entry = forms.IntegerField(required=False, widget=forms.HiddenInput)
    site = forms.IntegerField(required=False, widget=forms.HiddenInput)
    area = forms.CharField(required=False, widget=forms.HiddenInput)
    faceless = forms.BooleanField(required=False, widget=forms.HiddenInput)


class TrialBalanceForm(forms.Form):
    through = DayField(label="At the end of")


@page("ledger/", permission=MAY_READ, menu=Menu(Entry.BOOKS, 10, "Ledger"))
def ledger(request: HttpRequest) -> HttpResponse:
    form, context = EntriesForm(request.GET), {}
    if form.is_valid():
        chosen = {name: value for name, value in form.cleaned_data.items() if value}
        first, last = chosen.pop("first", None), chosen.pop("last", None)
        if places := {name: chosen.pop(name) for name in ("site", "area") if name in chosen}:
            chosen["face__in"] = _faces().filter(**places)
        if chosen.pop("faceless", False):
            chosen |= {"face": None, "account__in": list(PROFIT_COLUMNS)}
        legs = Leg.objects.filter(**chosen)
        if first or last:
            legs = legs.filter(day__range=(first or date.min, last or date.max))
        # Ids first, so that only one page's rows are joined.
        ids = Paginator(legs.order_by("-day", "-pk").values_list("pk", flat=True), PAGE_SIZE)
        its_page = ids.get_page(request.GET.get("page"))
        shown = Leg.objects.filter(pk__in=list(its_page)).select_related("entry", "party", "face")
        context = {
            "page": its_page,
            "legs": shown.order_by("-day", "-entry", "pk"),
            "balances": _sides(_sums(legs, chosen, first, last)),
        }
    return render_page(request, "ledger/entries.html", "Ledger", form=form, **context)


@page("trial-balance/", permission=MAY_READ, menu=Menu(Entry.BOOKS, 20, "Trial balance"))
def trial_balance(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect("admin:jobs_job_change", enqueue("post_accrued", created_by=request.user).pk)
    form = TrialBalanceForm({"through": Installation.current().today()} | request.GET.dict())
    rows = _sides(balances.trial_balance(form.cleaned_data["through"])) if form.is_valid() else []
    return render_page(
        request,
        "ledger/trial_balance.html",
        "Trial balance",
        form=form,
        balances=rows,
        debits=sum(debit for _, debit, _ in rows),
        credits=sum(credit for _, _, credit in rows),
        accrued_at=Books.objects.values_list("accrued_at", flat=True).first(),
    )


def _sums(
    legs: QuerySet[Leg], chosen: dict[str, Any], first: date | None, last: date | None
) -> dict[Account, Decimal]:
    if not chosen:
        return {}
    if chosen.keys() == {"account"}:
        account = Account(chosen["account"])
        return {account: balances.trial_balance(last, since=first).get(account, Decimal(0))}
    sums = dict(legs.values_list("account").annotate(Sum("amount")))
    return {account: sums[account] for account in Account if account in sums}


def _sides(sums: dict[Account, Decimal]) -> list[tuple[Account, Decimal, Decimal]]:
    """Each account, with its debit and its credit."""
    return [(account, max(Decimal(0), each), max(Decimal(0), -each)) for account, each in sums.items()]
