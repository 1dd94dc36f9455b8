from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.http import urlencode
from django.views.decorators.http import require_safe
from unfold.paginator import InfinitePaginator

from billboards.delivery import crew_pages  # noqa: F401  (registers its pages)
from billboards.delivery.models import (
    DailyDelivery,
    DeliveryPolicy,
    Play,
    PlaySum,
    Posting,
    SetAsidePlay,
    SoldFace,
    day_start,
)
from billboards.delivery.plays import try_again
from billboards.occupancy.windows import DAY
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, RecordAdmin, asks_first, render_page
from waypost.core.settings_admin import SettingsAdmin


@admin.register(DailyDelivery)
class DailyDeliveryAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.DELIVERY, 20, "Plays")
    introduction = "Each day's plays appear here as your players report them."
    list_display = ["day", "face", "creative", "flight", "single_plays", "seconds"]
    list_select_related = ["face", "creative", "flight__reservation"]
    list_filter = ["day", ("flight", admin.EmptyFieldListFilter), "creative__is_house"]
    search_fields = ["face__code", "creative__code", "creative__name", "flight__reservation__label"]
    ordering = ["-day", "-id"]
    exclude = ["hourly_plays", "summed_plays"]  # the single plays say when

    @admin.display(description="Plays", ordering="plays")
    def single_plays(self, row: DailyDelivery) -> str:
        query: dict[str, Any] = {
            "face__id__exact": row.face_id,
            "creative__id__exact": row.creative_id,
            "start__gte": day_start(row.day, row.face.zone),
            "start__lt": day_start(row.day + DAY, row.face.zone),
        }
        listed = "playsum" if row.summed_plays else "play"
        address = f"{reverse(f'admin:billboards_{listed}_changelist')}?{urlencode(query)}"
        return format_html('<a class="text-primary-600" href="{}">{}</a>', address, row.plays)


@admin.register(Play)
class PlayAdmin(ReadOnlyAdmin):
    list_display = ["local_start", "face", "creative", "flight", "seconds", "source", "stored_at"]
    list_select_related = ["face", "creative", "flight__reservation"]
    ordering = ["-id"]
    sortable_by = ()
    paginator = InfinitePaginator  # counting millions of rows would take seconds

    @admin.display(description="Start (the face's time)")
    def local_start(self, play: Play) -> str:
        return play.start.astimezone(play.face.zone).isoformat(" ", "milliseconds")


@admin.register(PlaySum)
class PlaySumAdmin(ReadOnlyAdmin):
    list_display = ["local_period", "face", "creative", "plays", "seconds", "stored_at"]
    list_select_related = ["face", "creative"]
    ordering = ["-id"]
    sortable_by = ()
    paginator = InfinitePaginator

    @admin.display(description="Period (the face's time)")
    def local_period(self, total: PlaySum) -> str:
        edges = (each.astimezone(total.face.zone) for each in (total.start, total.end))
        return " to ".join(f"{each:%Y-%m-%d %H:%M}" for each in edges)


@admin.register(SetAsidePlay)
class SetAsidePlayAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.DELIVERY, 30, "Set-aside plays")
    introduction = "A player's report that cannot be counted is kept here, with the reason."
    list_display = ["stored_at", "face", "creative_named", "start", "seconds", "reason"]
    list_select_related = ["face"]
    list_filter = ["stored_at", "source"]
    search_fields = ["face__code", "creative_named", "reason"]
    exclude = ["fingerprint", "report"]
    ordering = ["-id"]
    actions = ["judge_again", "dismiss"]

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("billboards.change_setasideplay")

    @admin.action(description="Try again", permissions=["settle"])
    def judge_again(self, request: HttpRequest, records: QuerySet[SetAsidePlay]) -> None:
        self.message_user(request, f"{try_again(records)} of them now count.")

    @admin.action(description="Dismiss", permissions=["settle"])
    @asks_first("These plays will never be counted or billed.")
    def dismiss(self, request: HttpRequest, records: QuerySet[SetAsidePlay]) -> None:
        self.message_user(request, f"Dismissed {records.delete()[0]}.")


@admin.register(Posting)
class PostingAdmin(ReadOnlyAdmin):
    list_display = ["flight", "flight__reservation__face", "posted_on", "removed_on", "has_photo"]
    list_select_related = ["flight__reservation__face"]
    search_fields = ["flight__reservation__label", "flight__reservation__face__code"]
    ordering = ["-posted_on", "-id"]

    @admin.display(description="Photo", boolean=True)
    def has_photo(self, posting: Posting) -> bool:
        return bool(posting.photo)

    @method_decorator(require_safe)
    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (posting := self.get_object(request, object_id)):
            raise Http404
        return render_page(request, "billboards/delivery/posting.html", "Posting", posting=posting)


@admin.register(DeliveryPolicy)
class DeliveryPolicyAdmin(SettingsAdmin):
    menu = Menu(Entry.DELIVERY, 90, "Delivery policy")
    fields = ["catch_up_percent", "warning_percent", "keep_plays_days"]


@admin.register(SoldFace)
class SoldFaceAdmin(ReadOnlyAdmin):
    """Deleting one says that the face had been entered wrongly, and that the flight bought it as it is."""

    list_display = ("flight", "flight__reservation__face", *SoldFace.TERMS)
    list_select_related = ("flight__reservation__face",)
    search_fields = ("flight__reservation__label", "flight__reservation__face__code")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return RecordAdmin.has_delete_permission(self, request, obj)
