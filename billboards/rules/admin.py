from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from billboards.inventory.models import Face
from billboards.inventory.venues import venue_names
from billboards.occupancy.models import Flight
from billboards.rules.forms import BanForm, CategoryRuleForm, TriggerForm, known_categories
from billboards.rules.models import CategoryBan, FrequencyCap, SeparationWaiver, Trigger
from waypost.core.console import Entry, Menu, RecordAdmin
from waypost.core.pickers import Picker


@admin.register(CategoryBan)
class CategoryBanAdmin(RecordAdmin):
    menu = Menu(Entry.RULES, 10)
    introduction = "A ban keeps a category, such as alcohol, off a face or a type of venue."
    form = BanForm
    list_display = ("category", "face", "venue", "from_hour", "until_hour", "matches")
    list_select_related = ("face",)
    search_fields = ("category", "face__code")
    empty_value_display = "All"

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        where = ["face", "venue_type", "from_hour", "until_hour"]
        is_editable = obj is None or self.has_change_permission(request, obj)
        return ["category", "new_category", *where] if is_editable else ["category", *where]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing, categories = super().get_changelist_instance(request), known_categories()
        for ban in listing.result_list:
            ban.is_in_use = ban.covers(*categories)
        return listing

    @admin.display(ordering="venue_type")
    def venue(self, ban: CategoryBan) -> str | None:
        return None if ban.venue_type is None else venue_names().get(ban.venue_type, "No such type")

    @admin.display(description="Advertisers or ads in this category")
    def matches(self, ban: Any) -> str:
        return "Yes" if ban.is_in_use else "None yet"

    @admin.display(description="Venue type")
    def venue_type_in_words(self, ban: CategoryBan) -> str:
        return venue_names().get(ban.venue_type or 0, "All")


@admin.register(SeparationWaiver)
class SeparationWaiverAdmin(RecordAdmin):
    menu = Menu(Entry.RULES, 40)
    introduction = "A waiver lets competitors of one category play back to back on a screen."
    form = CategoryRuleForm
    fields = list_display = ("category", "face")
    list_select_related = ("face",)
    empty_value_display = "All"


def _flights_on_screens() -> QuerySet[Flight]:
    flights = Flight.objects.filter(reservation__face__kind=Face.Kind.DIGITAL)
    return flights.select_related("reservation").order_by("-pk")


def _validate_campaign(key: str) -> None:
    if not _flights_on_screens().filter(campaign=key).exists():
        raise forms.ValidationError("Choose a campaign that is on a screen.")


CAMPAIGNS = Picker(
    "campaigns", "billboards.view_flight", _flights_on_screens, ["reservation__label"], key="campaign"
)


class CampaignRuleAdmin(RecordAdmin):
    """Campaigns are opaque keys, so they are shown and chosen by their flights' labels."""

    list_display = ("__str__", "campaign_label", "face")
    list_select_related = ("face",)
    empty_value_display = "All"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        labels = Flight.objects.filter(campaign=OuterRef("campaign")).values("reservation__label")
        return super().get_queryset(request).annotate(label=Subquery(labels[:1]))

    @admin.display(description="campaign", ordering="label", empty_value="Each flexible share")
    def campaign_label(self, rule: Any) -> str | None:
        return rule.label

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "campaign":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        return forms.CharField(
            required=not db_field.blank,
            help_text=db_field.help_text,
            widget=CAMPAIGNS.one(),
            validators=[_validate_campaign],
        )


@admin.register(FrequencyCap)
class FrequencyCapAdmin(CampaignRuleAdmin):
    menu = Menu(Entry.RULES, 20)
    introduction = "A cap limits how often a campaign plays on a screen in an hour."
    fields = ("campaign", "face", "plays_an_hour")


@admin.register(Trigger)
class TriggerAdmin(CampaignRuleAdmin):
    menu = Menu(Entry.RULES, 30)
    introduction = "A trigger lets a campaign play only in certain weather, or during an event."
    form = TriggerForm
    fields = ("campaign", "face", "weather", "lowest_temperature", "highest_temperature", "event")
