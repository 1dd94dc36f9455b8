from decimal import Decimal
from functools import partial
from typing import Any

from allauth.account.models import EmailAddress
from django import forms
from django.contrib import admin
from django.db.models import Exists, Func, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import TabularInline

from billboards.rules.forms import CATEGORY_SOURCES
from ooh_market.advertisers import joining, review
from ooh_market.advertisers.access import signed_in_user
from ooh_market.advertisers.forms import InviteForm
from ooh_market.advertisers.models import Advertiser, Contact, FormerRate, Rep
from ooh_market.contracts.flights import update_flights
from ooh_market.contracts.models import Contract
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu, RecordAdmin, asks_first, attempt, page, render_page
from waypost.core.pickers import Picker
from waypost.core.steps import Step, Steps

DECLINING = "Their users are told and shut out, and others can book the faces that they hold."

CATEGORY_SOURCES.append(lambda: Advertiser.objects.order_by().values_list("industry", flat=True).distinct())


@admin.register(Contact)
class ContactAdmin(RecordAdmin):
    menu = Menu(Entry.ADVERTISERS, 20)
    introduction = "A contact needs no login, and gets the mail about buying, artwork or accounts."
    list_display = ["email", "name", "advertiser", "phone", "is_buyer", "is_artwork", "is_accounts"]
    list_filter = ["is_buyer", "is_artwork", "is_accounts"]
    list_select_related = ["advertiser"]
    search_fields = ["name", "email", "advertiser__name"]


class FormerRateInline(TabularInline):
    model = FormerRate
    verbose_name_plural = "Former rates (a changed rate counts from today, and the old one is kept here)"
    extra = 0
    hide_title = True


@admin.register(Rep)
class RepAdmin(RecordAdmin):
    menu = Menu(Entry.ADVERTISERS, 30)
    introduction = "A rep looks after advertisers, and earns commission on what they buy."
    list_display = ["name", "user", "commission_percent"]
    list_select_related = ["user"]
    inlines = [FormerRateInline]
    search_fields = ["name"]


@admin.register(Advertiser)
class AdvertiserAdmin(RecordAdmin):
    menu = Menu(Entry.ADVERTISERS, 10, "Advertisers and agencies")
    introduction = "They sign up in the portal, come with imported contracts, or are added here."
    list_display = ["name", "industry", "buys_as", "rep", "status", "confirmed", "contract_count", "access"]
    list_select_related = ["agency", "rep"]
    list_filter = ["is_agency", "status", "signed_up", "rep", "industry"]
    search_fields = ["name", "memberships__user__email"]
    fields = [
        ("name", "industry"),
        ("agency", "rep"),
        ("is_agency", "commission_percent"),
        "payment_days",
        "postal_address",
        ("latitude", "longitude"),
        ("status", "access"),
    ]
    readonly_fields = ["status", "access"]
    actions = ["approve", "decline"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Advertiser]:
        confirmed = EmailAddress.objects.filter(user__membership__advertiser=OuterRef("pk"), verified=True)
        advertisers = super().get_queryset(request).order_by("name")
        # A subquery runs for the rows that are shown; a join would count every advertiser's contracts.
        contracts = Contract.objects.filter(
            Q(advertiser=OuterRef("pk")) | Q(agency=OuterRef("pk"))
        ).order_by()
        contract_count = contracts.annotate(count=Func("pk", function="COUNT")).values("count")
        return advertisers.annotate(contract_count=Subquery(contract_count), confirmed=Exists(confirmed))

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form = super().get_form(request, obj, change, **options)
        if commission := form.base_fields.get("commission_percent"):
            commission.required = False  # most are no agency
        return form

    def save_model(self, request: HttpRequest, obj: Advertiser, form: Any, change: bool) -> None:
        obj.commission_percent = obj.commission_percent or Decimal(0)
        super().save_model(request, obj, form, change)
        if {"name", "industry"} & set(form.changed_data):
            update_flights(obj)

    @admin.display(description="Agency")
    def buys_as(self, advertiser: Advertiser) -> str:
        return "Is an agency" if advertiser.is_agency else str(advertiser.agency or "")

    @admin.display(boolean=True, description="Confirmed address", ordering="confirmed")
    def confirmed(self, advertiser: Any) -> bool:
        return advertiser.confirmed

    @admin.display(description="Plans and contracts", ordering="contract_count")
    def contract_count(self, advertiser: Any) -> int:
        return advertiser.contract_count

    def access(self, advertiser: Advertiser) -> str:
        if not advertiser.pk:
            return "Save it, then invite its users."
        address = reverse("admin:advertiser_access", args=[advertiser.pk])
        return format_html('<a class="text-primary-600" href="{}">Contacts, users and merging</a>', address)

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, advertisers: QuerySet[Advertiser]) -> None:
        attempt(request, lambda: list(map(review.approve, advertisers)), "They are approved.")

    @admin.action(description="Decline, and free what they hold", permissions=["change"])
    @asks_first(DECLINING)
    def decline(self, request: HttpRequest, advertisers: QuerySet[Advertiser]) -> None:
        by = signed_in_user(request)
        attempt(request, lambda: [review.decline(each, by=by) for each in advertisers], "They are declined.")


def _told_apart(advertiser: Advertiser) -> str:
    """Duplicates often have the very same name."""
    origin = "signed up" if advertiser.signed_up else "entered"
    return f"{advertiser} (no. {advertiser.pk}, {origin} {advertiser.created_at:%Y-%m-%d})"


ADVERTISERS = Picker(
    "advertisers", "ooh_market.view_advertiser", Advertiser.objects.all, ["name"], _told_apart
)
STEPS = Steps("admin:advertiser_access")


@STEPS.add("Approve")
class Approve(Step[Advertiser]):
    @classmethod
    def suits(cls, record: Advertiser) -> bool:
        return not record.is_approved

    def take(self, by: User) -> None:
        review.approve(self.record)


@STEPS.add("Invite", done="An invitation is on its way.")
class Invite(Step[Advertiser], InviteForm):
    def take(self, by: User) -> None:
        joining.invite(self.record, **self.cleaned_data)


@STEPS.add("Remove", done="Access is removed.")
class Remove(Step[Advertiser], InviteForm):
    @classmethod
    def suits(cls, record: Advertiser) -> bool:
        return False  # its buttons stand beside each user and invitation

    def take(self, by: User) -> None:
        self.record.memberships.filter(user__email=self.cleaned_data["email"]).delete()
        self.record.invitations.filter(**self.cleaned_data).delete()


@STEPS.add("Merge", warning="This advertiser is deleted, and the two cannot be parted again.")
class Merge(Step[Advertiser]):
    text = (
        "For a duplicate. Its users, contracts and artwork move to the advertiser that you choose, "
        "and its users then see all of that advertiser’s business."
    )
    into = forms.ModelChoiceField(ADVERTISERS.records(), label="Merge it into", widget=ADVERTISERS.one())

    def take(self, by: User) -> Advertiser:
        review.merge(self.record, into := self.cleaned_data["into"])
        self.done = f"{self.record} is now part of {into}."
        return into


@STEPS.add("Decline", warning=DECLINING)
class Decline(Step[Advertiser]):
    @classmethod
    def suits(cls, record: Advertiser) -> bool:
        return record.status != Advertiser.Status.DECLINED

    def take(self, by: User) -> None:
        review.decline(self.record, by=by)


@page("advertisers/<int:pk>/", permission="ooh_market.view_advertiser")
def advertiser_access(request: HttpRequest, pk: int) -> HttpResponse:
    advertiser = get_object_or_404(Advertiser, pk=pk)
    context = {
        "advertiser": advertiser,
        "memberships": advertiser.memberships.select_related("user"),
        "namesakes": Advertiser.objects.filter(name__iexact=advertiser.name).exclude(pk=pk),
    }
    render = partial(render_page, request, "ooh_market/sales/advertiser.html", advertiser.name, **context)
    return STEPS.respond(request, advertiser, render)
