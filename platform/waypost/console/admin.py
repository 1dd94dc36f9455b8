"""The lists that belong to no app: mail, and the record of changes."""

from typing import Any

from auditlog.models import LogEntry
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import linebreaksbr, pluralize
from django.template.loader import render_to_string

from waypost.console import navigation, outbox, pictures, search  # noqa: F401  (they register pages)
from waypost.core.console import Entry, Menu, ReadOnlyAdmin
from waypost.core.models import Mail, MailQuerySet
from waypost.jobs.queue import enqueue


class TroubleFilter(admin.SimpleListFilter):
    title, parameter_name = "trouble", "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("1", "Refused, or held up")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Mail]:
        return queryset.in_trouble() if self.value() else queryset


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.ACTIVITY, 20)
    introduction = "Every message that Waypost writes appears here, and says whether it was sent."
    list_display = ["subject", "recipient", "state", "created_at", "error"]
    list_filter = [TroubleFilter, "state"]
    search_fields = ["subject", "recipient"]
    fields = [*list_display, "text", "sent_at", "attempts", "retry_at", "stale_at"]
    actions = ["send_now", "drop"]

    def text(self, mail: Mail) -> str:
        return linebreaksbr(mail.body)

    @admin.action(description="Try to send now")
    def send_now(self, request: HttpRequest, mail: MailQuerySet) -> None:
        count = outbox.send_again(mail)
        enqueue("deliver_mail")
        self.message_user(request, f"Trying {count} unsent message{pluralize(count)}.")

    @admin.action(description="Give up, and take off Today")
    def drop(self, request: HttpRequest, mail: MailQuerySet) -> None:
        count = outbox.drop(mail)
        self.message_user(request, f"Dropped {count} unsent message{pluralize(count)}.")


@admin.register(LogEntry)
class ChangeAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.ACTIVITY, 30, "Changes")
    introduction = "Who changed which record, and when."
    list_display = fields = ["timestamp", "actor", "action", "content_type", "object_repr", "what"]
    readonly_fields = ["what"]
    list_select_related = ["actor", "content_type"]
    list_filter = ["action"]
    search_fields = ["object_repr"]

    def what(self, change: LogEntry) -> str:
        return render_to_string("console/change.html", {"change": change})
