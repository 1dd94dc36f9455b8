from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from ooh_market.advertisers.models import Rep
from ooh_market.orders import reps, signing
from ooh_market.orders.models import LossReason, Proposal, SignedOrder
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.files.writing import download

OUTCOMES = {"open": "Open", "due": "Due for a next step", "won": "Won", "lost": "Lost"}


class FollowUpForm(forms.Form):
    show = forms.ChoiceField(choices=OUTCOMES, required=False)
    rep = forms.ModelChoiceField(Rep.objects.all(), required=False, empty_label="Everyone")


@page("proposals/", permission="ooh_market.view_proposal", menu=Menu(Entry.PROPOSALS, 20, "Follow up"))
def follow_up(request: HttpRequest) -> HttpResponse:
    form, today = FollowUpForm(request.GET), Installation.current().today()
    form.full_clean()
    show, rep = form.cleaned_data.get("show") or "open", form.cleaned_data.get("rep")
    chosen = getattr(Proposal.objects.filter(contract__rep=rep) if rep else Proposal.objects, show)()
    is_open, grouped = show in ("open", "due"), chosen.order_by()
    sums = {"count": Count("pk"), "worth": Sum("value")}
    reasons = grouped.values("loss_reason").annotate(**sums).order_by("-count") if show == "lost" else []
    listed = chosen.select_related("contract__advertiser", "contract__agency", "contract__rep")
    return render_page(
        request,
        "ooh_market/orders/follow_up.html",
        "Proposals to follow up",
        form=form,
        show=show,
        is_open=is_open,
        today=today,
        by_rep=grouped.values("contract__rep__name").annotate(**sums).order_by("-worth"),
        reasons=[
            (dict(LossReason.choices).get(each["loss_reason"], "We declined"), each) for each in reasons
        ],
        page=Paginator(listed if is_open else listed.order_by("-sent_at"), 50).get_page(
            request.GET.get("page")
        ),
    )


class DaysForm(forms.Form):
    first = DayField(label="From")
    last = DayField(label="To")

    def clean(self) -> dict[str, Any]:
        if not self.errors and self.cleaned_data["last"] < self.cleaned_data["first"]:
            raise forms.ValidationError("The last day is before the first.")
        return self.cleaned_data


@page(
    "proposals/reps/", permission="ooh_market.view_proposal", menu=Menu(Entry.PROPOSALS, 50, "Sales by rep")
)
def sales_by_rep(request: HttpRequest) -> Any:
    form = DaysForm(dict(zip(("first", "last"), reps.this_month(), strict=True)) | request.GET.dict())
    sales = reps.sales_by_rep(**form.cleaned_data) if form.is_valid() else []
    if "download" in request.GET and form.is_valid():
        return download("sales-by-rep", "xlsx", reps.COLUMNS, [each.row() for each in sales])
    totals = [sum(getattr(each, name) for each in sales) for name in reps.COLUMNS[2:6]]
    template = "ooh_market/orders/reps.html"
    return render_page(request, template, "Sales by rep", form=form, sales=sales, totals=totals)


@page("proposals/signed/<int:pk>/", permission="ooh_market.view_signedorder")
def signed_order(request: HttpRequest, pk: int) -> Any:
    order = get_object_or_404(SignedOrder, pk=pk)
    return signing.download(order.document, f"{order.contract.reference} signed")
