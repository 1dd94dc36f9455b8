from typing import Any

from django.http import HttpRequest, HttpResponse

from waypost.core.console import RecordAdmin


class SettingsAdmin(RecordAdmin):
    """Shows a `SettingsModel`'s form in place of its list."""

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        row = self.model.current()
        row.pk = 1
        return row

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return self.change_view(request, "1")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
