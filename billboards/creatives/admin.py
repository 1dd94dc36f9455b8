from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminTextInputWidget

from billboards.creatives import library
from billboards.creatives.forms import ACCEPTED_TYPES, AttributesField
from billboards.creatives.house import playing_nowhere
from billboards.creatives.media import inspect
from billboards.creatives.models import Creative, HousePlacement
from waypost.core.console import Entry, Menu, RecordAdmin, asks_first, page
from waypost.core.serving import media_response
from waypost.errors import Refusal


@page("creatives/<int:pk>/file", permission="billboards.view_creative")
def creative_file(request: HttpRequest, pk: int) -> Any:
    return media_response(request, get_object_or_404(Creative, pk=pk).file)


class CreativeForm(forms.ModelForm):
    attributes = AttributesField(
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text="Interests that it appeals to, with commas between them.",
    )

    def clean_profit(self) -> Any:
        if (self.cleaned_data["profit"] or 0) < 0:
            raise forms.ValidationError("A profit cannot be negative.")
        return self.cleaned_data["profit"]


class HouseContentForm(CreativeForm):
    upload = forms.FileField(
        label="File",
        widget=UnfoldAdminFileFieldWidget(attrs={"accept": ACCEPTED_TYPES}),
        help_text="House content fills spare time on screens. Advertisers' artwork goes on their contracts.",
    )

    def clean_upload(self) -> Any:
        try:
            self.inspected = inspect(self.cleaned_data["upload"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return self.cleaned_data["upload"]


@admin.register(Creative)
class CreativeAdmin(RecordAdmin):
    menu = Menu(Entry.ARTWORK, 20)
    introduction = "Stills and videos. Those with no advertiser fill unsold screen time."
    list_display = ["thumbnail", "__str__", "code", "format", "kind", "standing"]
    list_display_links = ["__str__"]
    list_filter = ["status", "is_house", "category"]
    search_fields = ["code", "name", "category"]
    ordering = ["-id"]
    actions = ["withdraw", "restore"]
    editable = ["name", "category", "attributes", "profit"]
    fixed = ["preview", "code", "format", "is_house", "standing", "review_comment"]

    class Media:
        css = {"all": ["creatives/previews.css"]}

    def get_fields(self, request: HttpRequest, obj: Creative | None = None) -> Any:
        return [*self.fixed, *self.editable] if obj else ["upload", *self.editable]

    def get_readonly_fields(self, request: HttpRequest, obj: Creative | None = None) -> list[str]:
        return self.fixed if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        return super().get_form(
            request, obj, change, form=CreativeForm if obj else HouseContentForm, **options
        )

    @admin.display(description="Attributes")
    def attributes_in_words(self, creative: Creative) -> str:
        return ", ".join(creative.attributes)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # reports and invoices name it; withdraw it instead

    def save_model(self, request: HttpRequest, obj: Creative, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=self.editable)
        else:
            obj.is_house, obj.status = True, Creative.Status.APPROVED
            library.store_creative(obj, form.cleaned_data["upload"], form.inspected)
        self._warn_if_unplayed(request, Creative.objects.filter(pk=obj.pk))

    def _warn_if_unplayed(self, request: HttpRequest, creatives: QuerySet[Creative]) -> None:
        for pk, reason in playing_nowhere(creatives).items():
            self.message_user(request, f"“{creatives.get(pk=pk)}” fits no screen. {reason}", messages.WARNING)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        self._note_unplayed(listing.result_list)
        return listing

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        if creative := super().get_object(request, object_id, from_field):
            self._note_unplayed([creative])
        return creative

    def _note_unplayed(self, creatives: Iterable[Any]) -> None:
        reasons = playing_nowhere(Creative.objects.filter(pk__in=[each.pk for each in creatives]))
        for creative in creatives:
            creative.unplayed_because = reasons.get(creative.pk)

    @admin.display(description="Status", ordering="status")
    def standing(self, creative: Any) -> str:
        reason = creative.unplayed_because
        return f"Fits no screen. {reason}" if reason else creative.get_status_display()

    @admin.display(description="Picture")
    def thumbnail(self, creative: Creative) -> str:
        return render_to_string(
            "billboards/creatives/staff_preview.html", {"creative": creative, "small": True}
        )

    def preview(self, creative: Creative) -> str:
        return render_to_string("billboards/creatives/staff_preview.html", {"creative": creative})

    @admin.display(description="Category", ordering="category")
    def kind(self, creative: Creative) -> str:
        return "House content" if creative.is_house else creative.category

    @admin.action(description="Withdraw: stop playing", permissions=["change"])
    @asks_first("They stop playing. An advertiser's artwork must then be sent and approved again.")
    def withdraw(self, request: HttpRequest, creatives: QuerySet[Creative]) -> None:
        for creative in creatives:
            library.set_status(creative, Creative.Status.WITHDRAWN)
        self.message_user(request, f"Withdrew {len(creatives)}. Their plays stay in reports and invoices.")

    @admin.action(description="Play house content again", permissions=["change"])
    def restore(self, request: HttpRequest, creatives: QuerySet[Creative]) -> None:
        house = list(creatives.filter(is_house=True))
        for creative in house:
            library.set_status(creative, Creative.Status.APPROVED)
        self.message_user(request, f"Restored {len(house)}. Advertisers' artwork is approved under Artwork.")
        self._warn_if_unplayed(request, creatives)


@admin.register(HousePlacement)
class HousePlacementAdmin(RecordAdmin):
    menu = Menu(Entry.RULES, 50)
    introduction = "Your own content plays wherever it fits, unless you place it here."
    list_display = ("creative", "face", "weight")
    list_select_related = ("creative", "face")
    search_fields = ("creative__name", "face__code")
