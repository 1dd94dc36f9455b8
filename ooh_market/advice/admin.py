from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from billboards.inventory.models import Face
from ooh_market.advertisers.access import signed_in_user
from ooh_market.advertisers.actions import checked
from ooh_market.advice import applying
from ooh_market.advice.models import Advice, AdviceQuerySet, AdviceRun
from waypost.core.console import Entry, Menu, page, render_page
from waypost.errors import Conflict, Refusal
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue

FACES_A_PAGE = 20
VIEW = "ooh_market.view_advice"


class FilterForm(forms.Form):
    q = forms.CharField(label="Face or area", required=False, max_length=200, widget=forms.SearchInput)
    move = forms.ChoiceField(label="Suggestion", required=False, choices=[("", "Any"), *Advice.Move.choices])

    def advice(self) -> AdviceQuerySet:
        if not self.is_valid():
            return Advice.objects.none()
        faces = Face.objects.filter(is_for_sale=True).matching(self.cleaned_data["q"])
        found = Advice.objects.filter(face__in=faces)
        return found.filter(move=move) if (move := self.cleaned_data["move"]) else found


class ApplyForm(forms.Form):
    """One face's advice, or all that the filters showed of a run."""

    advice = forms.IntegerField(required=False, min_value=1, max_value=10**18)
    run = forms.IntegerField(required=False, min_value=1, max_value=10**18)


@page("rates/advice/", permission=VIEW, menu=Menu(Entry.RATES, 9, "Price advice"))
def price_advice(request: HttpRequest) -> HttpResponse:
    filters = FilterForm(request.GET)
    shown, run = filters.advice(), AdviceRun.objects.first()
    if request.method == "POST":
        try:
            _act(request, shown, run)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(request.get_full_path())
    return render_page(
        request,
        "ooh_market/advice/advice.html",
        "Price advice",
        run=run,
        filters=filters,
        page=Paginator(shown.select_related("face"), FACES_A_PAGE).get_page(request.GET.get("page")),
        to_apply=shown.to_apply().count(),
        job=Job.objects.filter(kind="advise_on_prices").first(),
    )


def _act(request: HttpRequest, shown: AdviceQuerySet, run: AdviceRun | None) -> None:
    asked = checked(ApplyForm(request.POST)).cleaned_data
    if not any(asked.values()):
        enqueue("advise_on_prices", created_by=request.user)
        return
    ids = [asked["advice"]]
    if asked["run"]:
        if not run or run.pk != asked["run"]:
            raise Conflict(applying.WORKED_OUT_AGAIN)
        ids = list(shown.to_apply().filter(run=run).values_list("pk", flat=True))
    count = applying.apply(ids, by=signed_in_user(request))
    messages.success(request, f"The rates of {count:,} face{pluralize(count)} are changed.")


@page("rates/advice/backtest/", permission=VIEW, menu=Menu(Entry.MODELS, 25, "Chance of selling"))
def advice_backtest(request: HttpRequest) -> HttpResponse:
    run = AdviceRun.objects.first()
    return render_page(request, "ooh_market/advice/backtest.html", "Chance of selling", run=run)
