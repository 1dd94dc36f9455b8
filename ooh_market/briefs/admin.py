from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import slugify

from billboards.audience.impressions import slot_impressions
from billboards.inventory.models import Face
from ooh_market.advertisers.access import signed_in_user
from ooh_market.advertisers.actions import checked
from ooh_market.advertisers.models import Purpose
from ooh_market.briefs import answering
from ooh_market.briefs.avails import avails, laid_out
from ooh_market.briefs.columns import USUAL, read_layout
from ooh_market.briefs.forms import BriefForm, FilterForm, LayoutForm, PickForm
from ooh_market.briefs.models import AvailsLayout, Brief
from ooh_market.contracts import approvals
from ooh_market.pricing.quotes import PriceList
from waypost.core.console import Entry, Menu, RecordAdmin, page, render_page
from waypost.core.money import format_money
from waypost.errors import Refusal
from waypost.files.writing import download

FREE, TAKEN, PLACE = "#0f766e", "#98a3ab", "#c2410c"


@admin.register(Brief)
class BriefAdmin(RecordAdmin):
    menu = Menu(Entry.PROPOSALS, 10)
    introduction = "Give a client's dates, budget and area or places, and get avails and three priced plans."
    form = BriefForm
    list_display = ["answer", "agency", "rep", "first", "last", "in_money", "is_answered"]
    list_display_links = None
    list_filter = ["rep"]
    list_select_related = ["advertiser", "agency", "rep"]
    search_fields = ["name", "advertiser__name", "agency__name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        may_change = self.has_change_permission(request, obj)
        return [
            ("advertiser", "name"),
            ("first", "last"),
            ("budget", "area"),
            "places",
            ("places_file", "within_km") if may_change else "within_km",
            ("agency", "rep"),
            *(["buyer_email"] if may_change else []),
            *(["is_closed"] if obj else []),
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form = super().get_form(request, obj, change, **options)
        if not obj:
            form.base_fields["agency"].help_text = "Empty: the advertiser's own agency, if it has one."
        return form

    def get_queryset(self, request: HttpRequest) -> QuerySet[Brief]:
        waiting = Brief.objects.unanswered().filter(pk=OuterRef("pk"))
        return super().get_queryset(request).annotate(is_waiting=Exists(waiting))

    def save_model(self, request: HttpRequest, obj: Brief, form: Any, change: bool) -> None:
        if not change:
            answering.fill_in(obj, signed_in_user(request))
        super().save_model(request, obj, form, change)
        if email := form.cleaned_data["buyer_email"].lower():
            obj.buyer.contacts.update_or_create(email=email, defaults={"is_buyer": True})

    def response_post_save_add(self, request: HttpRequest, obj: Brief) -> Any:
        return redirect("admin:brief_page", obj.pk)

    response_post_save_change = response_post_save_add

    @admin.display(description="Brief", ordering="advertiser__name")
    def answer(self, brief: Brief) -> str:
        address = reverse("admin:brief_page", args=[brief.pk])
        return format_html('<a class="text-primary-600" href="{}">{}</a>', address, brief)

    @admin.display(description="Budget", ordering="budget")
    def in_money(self, brief: Brief) -> str:
        return format_money(brief.budget) if brief.budget else ""

    @admin.display(description="To do")
    def is_answered(self, brief: Any) -> str:
        return "Answer it" if brief.is_waiting else ""


@admin.register(AvailsLayout)
class LayoutAdmin(RecordAdmin):
    menu = Menu(Entry.PROPOSALS, 60)
    introduction = "An agency that wants avails in its own columns needs its layout entered only once."
    form = LayoutForm
    list_display = ["name", "agency"]
    list_select_related = ["agency"]


@page("briefs/<int:pk>/", permission="ooh_market.view_brief")
def brief_page(request: HttpRequest, pk: int) -> HttpResponse:
    brief, filters = get_object_or_404(Brief, pk=pk), FilterForm(request.GET)
    try:
        if request.method == "POST":
            return _make_plan(request, brief)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    found = answering.matches(brief, filters.faces())
    shown = _shown(found, filters)
    listed = Paginator(shown, 50).get_page(request.GET.get("page"))
    faces = Face.objects.in_bulk([each.face.pk for each in listed])
    price_list, dates = PriceList(brief.advertiser), (brief.first, brief.last)
    price_list.read(faces.values(), *dates)
    audiences = slot_impressions(list(faces.values()), *dates)
    layout = AvailsLayout.objects.filter(agency=brief.agency).first() if brief.agency else None
    return render_page(
        request,
        "ooh_market/briefs/brief.html",
        str(brief),
        brief=brief,
        filters=filters,
        pick=PickForm(initial={"layout": layout}),
        page=listed,
        rows=[
            (each, price_list.quote(faces[each.face.pk], *dates), audiences[each.face.pk]) for each in listed
        ],
        options=answering.options(brief, found) if listed.number == 1 else [],
        plans=brief.plans.prefetch_related("lines"),
        buyers=brief.buyer.addresses(Purpose.BUYER),
        may_change=request.user.has_perm("ooh_market.change_contract"),
        markers=_markers(brief, shown),
    )


@page("briefs/<int:pk>/avails/", permission="ooh_market.view_brief")
def brief_avails(request: HttpRequest, pk: int) -> Any:
    """Of the faces that are picked or, with none, of all that the filters show."""
    brief, filters = get_object_or_404(Brief, pk=pk), FilterForm(request.GET)
    try:
        picked = checked(PickForm(request.POST)).cleaned_data
        if not (faces := picked["faces"]):
            ids = [each.face.pk for each in _shown(answering.matches(brief, filters.faces()), filters)]
            in_full = Face.objects.in_bulk(ids)
            faces = [in_full[each] for each in ids]
        columns = read_layout(picked["layout"].columns) if picked["layout"] else USUAL
        rows = avails(faces, brief.first, brief.last, brief.advertiser, brief.agency, brief.points)
        name = f"avails-{slugify(brief.advertiser.name)}-{brief.first}"
        return download(name, "xlsx", [column.heading for column in columns], laid_out(rows, columns))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("admin:brief_page", pk)


def _make_plan(request: HttpRequest, brief: Brief) -> HttpResponse:
    picked = checked(PickForm(request.POST)).cleaned_data
    if "send" in request.POST:
        plan = answering.propose(brief, picked["faces"], picked["total_seen"], by=signed_in_user(request))
        sent = f"The proposal is sent to {', '.join(plan.addresses(Purpose.BUYER))}."
        messages.success(request, sent if plan.share_token else approvals.ASKED)
    else:
        plan = answering.make_plan(brief, picked["faces"])
    return redirect("admin:contract_page", plan.pk)


def _shown(found: list[answering.Match], filters: FilterForm) -> list[answering.Match]:
    return [each for each in found if each.is_bookable or filters.cleaned_data["include_taken"]]


def _markers(brief: Brief, shown: list[answering.Match]) -> list[dict[str, Any]]:
    places = [
        {"id": f"place-{at}", "latitude": north, "longitude": east, "title": name, "colour": PLACE}
        for at, (name, north, east) in enumerate(brief.points)
    ]
    return places + [
        {
            "id": face.pk,
            "latitude": face.latitude,
            "longitude": face.longitude,
            "title": str(face),
            "colour": FREE if is_bookable else TAKEN,
        }
        for face, is_bookable, *_ in shown
        if face.latitude is not None and face.longitude is not None
    ]
