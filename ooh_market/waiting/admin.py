from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from ooh_market.advertisers.access import signed_in_user
from ooh_market.waiting.models import Wait
from ooh_market.waiting.offers import check_wait
from waypost.core.console import Entry, Menu, RecordAdmin
from waypost.core.models import Installation
from waypost.errors import Refusal


class WaitForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        try:
            if not self.errors:
                check_wait(*(self.cleaned_data[name] for name in ("advertiser", "face", "start", "end")))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return self.cleaned_data


@admin.register(Wait)
class WaitAdmin(RecordAdmin):
    menu = Menu(Entry.PROPOSALS, 30)
    introduction = (
        "When a taken face comes free, it is held for the first who waits for it, and they are told."
    )
    form = WaitForm
    fields = [("advertiser", "agency"), "face", ("start", "end")]
    list_display = ["advertiser", "face", "start", "end", "created_at", "standing"]
    list_select_related = ["advertiser", "face", "offer"]
    search_fields = ["advertiser__name", "face__code", "face__name"]
    ordering = ["-pk"]

    def has_change_permission(self, request: HttpRequest, obj: Wait | None = None) -> bool:
        """Other dates are another place in the queue."""
        return obj is None and super().has_change_permission(request)

    def save_model(self, request: HttpRequest, obj: Wait, form: Any, change: bool) -> None:
        obj.by = signed_in_user(request)
        super().save_model(request, obj, form, change)

    def standing(self, wait: Wait) -> str:
        if wait.offer:
            address = reverse("admin:contract_page", args=[wait.offer_id])
            return format_html(
                '<a class="text-primary-600" href="{}">Offered as {}</a>', address, wait.offer.reference
            )
        if wait.offered_at:
            return "Settled"
        return "Waiting" if wait.end >= Installation.current().today() else "Never came free"
