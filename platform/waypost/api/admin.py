from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from waypost.api.models import SCOPES, ApiKey
from waypost.core.console import Entry, Menu, RecordAdmin, asks_first, render_page


class ApiKeyForm(forms.ModelForm[ApiKey]):
    scopes = forms.MultipleChoiceField(choices=SCOPES, widget=UnfoldAdminCheckboxSelectMultipleWidget)


@admin.register(ApiKey)
class ApiKeyAdmin(RecordAdmin):
    menu = Menu(Entry.SETTINGS, 30)
    introduction = "A key lets another program use the API, which is described at /api/docs/."
    form = ApiKeyForm
    fields = ["name", "scopes"]
    list_display = ["name", "may", "created_by", "created_at", "revoked_at"]
    list_select_related = ["created_by"]
    actions = ["revoke"]

    def may(self, key: ApiKey) -> str:
        return ", ".join(key.scopes)

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False

    def save_model(self, request: Any, obj: ApiKey, form: ApiKeyForm, change: bool) -> None:
        if change:
            obj.save()
        else:
            obj.created_by = request.user
            request.new_secret = obj.issue()

    def response_add(self, request: Any, obj: ApiKey, post_url_continue: str | None = None) -> HttpResponse:
        # On a page of its own: a message would carry the secret in a cookie.
        response = render_page(request, "console/new_key.html", f"Key for {obj}", secret=request.new_secret)
        response["Location"] = reverse("admin:project_apikey_changelist")  # or a reload makes a second key
        return response

    @admin.action(description="Revoke", permissions=["change"])
    @asks_first("Programs that use these keys stop working, and a revoked key cannot be restored.")
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys.filter(revoked_at=None):
            key.revoked_at = timezone.now()
            key.save()
        self.message_user(request, "Those keys no longer work.")
