from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.html import format_html

from billboards.inventory.models import Face, Rate
from ooh_market.advertisers.access import signed_in_user
from ooh_market.pricing import bulk
from ooh_market.pricing.cards import floors_on, rates_of
from ooh_market.pricing.dating import may_set_floors
from ooh_market.pricing.forms import BulkChangeForm
from ooh_market.pricing.models import CpmFloor, CpmRate, DatedAmount, DatedRate, Discount, Floor, Season
from ooh_market.pricing.runs import DAY
from waypost.core.console import Entry, Menu, RecordAdmin, page, render_page
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.errors import Refusal

LOOK_AHEAD = 730 * DAY
MOST_ROWS_SHOWN = 200
LINKS = "ooh_market/pricing/links.html"


@admin.register(Rate)
class RateAdmin(RecordAdmin):
    menu = Menu(Entry.RATES, 5, "Rate card")
    introduction = "Each face has a rate, from which new plans are priced."
    list_before_template = LINKS
    list_display = [
        "code",
        "name",
        "area",
        "rate_today",
        "rate_period",
        "floor_today",
        "next_change",
        "production",
    ]
    list_filter = ["kind", ("rate", admin.EmptyFieldListFilter), "area"]
    search_fields = ["code", "name", "area"]
    fields = [*Rate.FIELDS, "dated_rates"]
    readonly_fields = ["dated_rates"]
    actions = ["change_selected"]

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        listed = super().get_changelist_instance(request)
        self.read_ahead(list(listed.result_list))
        return listed

    def read_ahead(self, records: list[Any]) -> None:
        today = Installation.current().today()
        rates, floors = rates_of(records, today, today + LOOK_AHEAD), floors_on(records, today)
        for face in records:
            face.spans, face.floor = rates[face.pk], floors[face.pk]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Rate, form: Any, change: bool) -> None:
        """As a face, since the audit log hears nothing of a proxy's changes."""
        face = Face.objects.get(pk=obj.pk)
        for name in Rate.FIELDS:
            setattr(face, name, getattr(obj, name))
        face.save(update_fields=[*Rate.FIELDS, "changed_at"])

    def rate_today(self, face: Any) -> str:
        return _rate(face.spans[0].amount)

    def floor_today(self, face: Any) -> str:
        return format_money(face.floor) if face.floor else ""

    def next_change(self, face: Any) -> str:
        span = next((each for each in face.spans if each.amount != face.spans[0].amount), None)
        return f"{_rate(span.amount)} from {date_format(span.first)}" if span else ""

    @admin.display(description="Production charge", ordering="production_charge")
    def production(self, face: Face) -> str:
        return format_money(face.production_charge) if face.production_charge else ""

    def dated_rates(self, face: Face) -> str:
        today = Installation.current().today()
        spans = rates_of([face], today, today + LOOK_AHEAD)[face.pk]
        if all(span.amount == face.rate for span in spans):
            return "None: the rate above holds on every day."
        days = "; ".join(f"{_rate(span.amount)} from {date_format(span.first)}" for span in spans)
        address = reverse("admin:ooh_market_datedrate_changelist", query={"face__id__exact": face.pk})
        link = format_html('<a class="text-primary-600" href="{}">See them</a>', address)
        return format_html("The rate is {}. If you change the one above, it holds from today. {}", days, link)

    @admin.action(description="Change the rates of the selected faces", permissions=["change"])
    def change_selected(self, request: HttpRequest, faces: QuerySet[Face]) -> HttpResponse:
        selected = ",".join(map(str, faces.values_list("pk", flat=True)))
        return _change_page(request, _form(request, selected=selected))


class WhenFilter(admin.SimpleListFilter):
    title = "days"
    parameter_name = "when"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("coming", "Not begun"), ("begun", "Begun"), ("over", "Over")]

    def queryset(self, request: HttpRequest, rows: QuerySet[DatedAmount]) -> QuerySet[DatedAmount]:
        today = Installation.current().today()
        coming, over = Q(first_day__gt=today), Q(last_day__lt=today)
        return rows.filter(
            {"coming": coming, "over": over, "begun": ~coming & ~over}.get(self.value() or "", Q())
        )


class DatedAmountAdmin(RecordAdmin):
    """They are set on `change_rates`, which keeps their days apart. Deleting one undoes it."""

    list_before_template = LINKS
    list_display = ["face", "first_day", "until", "price"]
    list_display_links = None
    list_filter = [WhenFilter]
    list_select_related = ["face"]
    search_fields = ["face__code", "face__name", "face__area"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description="Last day", ordering="last_day")
    def until(self, row: DatedAmount) -> str:
        return date_format(row.last_day) if row.last_day else "Until the next change"

    @admin.display(description="Amount", ordering="amount")
    def price(self, row: DatedAmount) -> str:
        return f"{format_money(row.amount)} / {row.get_period_display().lower()}"


@admin.register(DatedRate)
class DatedRateAdmin(DatedAmountAdmin):
    menu = Menu(Entry.RATES, 6)
    introduction = "A dated rate takes the place of a face's own, from a day on or for some days."


@admin.register(Floor)
class FloorAdmin(DatedAmountAdmin):
    menu = Menu(Entry.RATES, 7)
    introduction = "A floor is the least that you take for a face. A lower price needs an owner's approval."


@admin.register(Season)
class SeasonAdmin(RecordAdmin):
    menu = Menu(Entry.RATES, 10)
    introduction = "A season raises or lowers your rates on the days that it covers."
    list_display = ["name", "first_day", "last_day", "repeats_yearly", "percent", "kind", "area"]
    search_fields = ["name"]


@admin.register(Discount)
class DiscountAdmin(RecordAdmin):
    menu = Menu(Entry.RATES, 20)
    introduction = "A standing discount rewards a long booking, or one advertiser."
    list_display = ["name", "percent", "minimum_days", "advertiser"]
    list_select_related = ["advertiser"]
    autocomplete_fields = ["advertiser"]
    search_fields = ["name"]


class CpmAdmin(RecordAdmin):
    list_display = ["__str__", "price", "first_day", "last_day"]
    fields = ["cpm", "area", "venue_type", ("first_day", "last_day")]

    @admin.display(description="CPM", ordering="cpm")
    def price(self, row: CpmRate | CpmFloor) -> str:
        return format_money(row.cpm)


@admin.register(CpmRate)
class CpmRateAdmin(CpmAdmin):
    menu = Menu(Entry.RATES, 30, "CPM rates")
    introduction = (
        "Add a price for a thousand impressions, and advertisers can buy audiences on your screens."
    )


@admin.register(CpmFloor)
class CpmFloorAdmin(CpmAdmin):
    menu = Menu(Entry.RATES, 31, "CPM floors")
    introduction = (
        "The least that you take for a thousand impressions. A lower CPM needs an owner's approval."
    )


@page("rates/change/", permission="ooh_market.change_datedrate")
def change_rates(request: HttpRequest) -> HttpResponse:
    form, outcome = _form(request, request.POST or None), None
    try:
        if form.is_valid() and "previewed" in request.POST:
            made = bulk.confirm(form.change(), request.POST["previewed"], by=signed_in_user(request))
            what, count = made.change.what, made.face_count
            messages.success(request, f"The {what} of {count:,} face{pluralize(count)} is changed.")
            return redirect(
                f"admin:ooh_market_{'floor' if what == bulk.What.FLOOR else 'datedrate'}_changelist"
            )
        outcome = bulk.preview(form.change()) if form.is_valid() else None
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return _change_page(request, form, outcome)


def _form(request: HttpRequest, data: Any = None, **initial: Any) -> BulkChangeForm:
    is_owner = may_set_floors(signed_in_user(request))
    initial |= {"first": Installation.current().today(), "what": bulk.What.RATE}
    if is_owner and request.GET.get("what") == bulk.What.FLOOR:
        initial |= {"what": bulk.What.FLOOR, "how": bulk.How.OF_RATE}
    return BulkChangeForm(data, initial=initial, may_set_floors=is_owner)


def _change_page(
    request: HttpRequest, form: BulkChangeForm, outcome: bulk.Outcome | None = None
) -> HttpResponse:
    rows = outcome.rows[:MOST_ROWS_SHOWN] if outcome else []
    title = "Change rates or floors" if may_set_floors(signed_in_user(request)) else "Change rates"
    return render_page(
        request, "ooh_market/pricing/change.html", title, form=form, outcome=outcome, rows=rows
    )


def _rate(amount: Any) -> str:
    return "On request" if amount is None else format_money(amount)
