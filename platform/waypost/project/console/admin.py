"""The lists that belong to no app: mail, and the record of changes."""

from auditlog.models import LogEntry
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import linebreaksbr
from django.template.loader import render_to_string

from waypost.core.console import Menu, ReadOnlyAdmin, Section
from waypost.core.models import Mail
from waypost.jobs.queue import enqueue
from waypost.project.console import search, setup  # noqa: F401  (they register their pages)


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    menu = Menu(Section.SYSTEM, "mail", 60)
    list_display = ["subject", "to", "created_at", "sent_at", "error"]
    list_filter = [("sent_at", admin.EmptyFieldListFilter)]
    search_fields = ["subject"]
    fields = ["to", "subject", "text", "created_at", "sent_at", "attempts", "retry_at", "error"]
    actions = ["send_now"]

    def to(self, mail: Mail) -> str:
        return ", ".join(mail.recipients)

    def text(self, mail: Mail) -> str:
        return linebreaksbr(mail.body)

    @admin.action(description="Try to send now")
    def send_now(self, request: HttpRequest, mail: QuerySet[Mail]) -> None:
        count = mail.filter(sent_at=None).update(retry_at=None)
        enqueue("deliver_mail")
        self.message_user(request, f"Trying {count} unsent message(s).")


@admin.register(LogEntry)
class ChangeAdmin(ReadOnlyAdmin):
    menu = Menu(Section.SYSTEM, "history", 70, "Changes")
    list_display = fields = ["timestamp", "actor", "action", "content_type", "object_repr", "what"]
    readonly_fields = ["what"]
    list_select_related = ["actor", "content_type"]
    list_filter = ["action"]
    search_fields = ["object_repr"]

    def what(self, change: LogEntry) -> str:
        return render_to_string("console/change.html", {"change": change})
