from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.inventory.venues import venue_names
from billboards.rules.forms import known_categories
from billboards.rules.models import category_key
from ooh_market.programmatic import creatives, rounds, statements
from ooh_market.programmatic.documents import statement_pdf
from ooh_market.programmatic.forms import BuyerForm, FloorForm, PolicyForm
from ooh_market.programmatic.models import (
    Auction,
    AuctionPolicy,
    BidCreative,
    BidFloor,
    Buyer,
    BuyerStatement,
    Deal,
    Win,
)
from ooh_market.sites.models import Lease
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, RecordAdmin, asks_first, attempt, page
from waypost.core.money import format_money
from waypost.core.pdf import pdf_response
from waypost.core.settings_admin import SettingsAdmin
from waypost.core.steps import Step, Steps, StepsAdmin

REVIEW = Steps("admin:ooh_market_bidcreative_change")
BILLING = Steps("admin:ooh_market_buyerstatement_change")


@admin.register(Buyer)
class BuyerAdmin(RecordAdmin):
    menu = Menu(Entry.PROGRAMMATIC, 10)
    introduction = (
        "A buyer bids for your spare spots by OpenRTB. Nothing is sent until you add one and turn it on."
    )
    form = BuyerForm
    list_display = ["name", "payer", "lowest", "standing"]
    list_select_related = ["payer"]
    search_fields = ["name", "payer__name"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        may_change = obj is None or self.has_change_permission(request, obj)
        connection = ["endpoint", "secret", "allowed_hosts"] if may_change else ["endpoint", "hosts"]
        return [
            (None, {"fields": [*(["standing"] if obj else []), ("name", "payer"), "is_active"]}),
            ("Connection", {"fields": connection}),
            ("What it may buy", {"fields": [("floor", "ceiling"), "faces", "is_deals_only"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["standing", "hosts"]

    def save_model(self, request: HttpRequest, obj: Buyer, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        rounds.ask_again(obj)

    @admin.display(description="Lowest CPM", ordering="floor")
    def lowest(self, buyer: Buyer) -> str:
        return format_money(buyer.floor)

    @admin.display(description="Allowed hosts")
    def hosts(self, buyer: Buyer) -> str:
        return ", ".join(sorted(buyer.hosts.entries))

    @admin.display(description="Status")
    def standing(self, buyer: Buyer) -> str:
        if not (buyer.is_active and buyer.trouble and buyer.resting_until):
            return "On" if buyer.is_active else "Off"
        until = timezone.localtime(buyer.resting_until)
        return f"{buyer.trouble} It is left alone until {until:%H:%M}, or until you save it."


@admin.register(Deal)
class DealAdmin(RecordAdmin):
    menu = Menu(Entry.PROGRAMMATIC, 20)
    introduction = "A deal gives one buyer its own price, or first choice, on some screens and days."
    list_display = ["code", "buyer", "price", "is_preferred", "start", "end"]
    list_select_related = ["buyer"]
    search_fields = ["code", "buyer__name"]
    fields = [("buyer", "code"), "cpm", "is_fixed", "is_preferred", ("start", "end"), "faces"]

    @admin.display(description="Price", ordering="cpm")
    def price(self, deal: Deal) -> str:
        return f"{'Fixed at' if deal.is_fixed else 'From'} {format_money(deal.cpm)}"


@admin.register(BidFloor)
class FloorAdmin(RecordAdmin):
    menu = Menu(Entry.PROGRAMMATIC, 30, "Floors")
    introduction = "A floor raises the lowest open bid on one screen or one type of venue, for every buyer."
    form = FloorForm
    list_display = ["lowest", "screen", "venue"]
    list_select_related = ["face"]

    @admin.display(description="Lowest CPM", ordering="cpm")
    def lowest(self, floor: BidFloor) -> str:
        return format_money(floor.cpm)

    def screen(self, floor: BidFloor) -> str:
        return str(floor.face or "Every screen")

    @admin.display(description="Venue type")
    def venue(self, floor: BidFloor) -> str:
        return venue_names().get(floor.venue_type or 0, "Every type")


@admin.register(Auction)
class AuctionAdmin(StepsAdmin):
    menu = Menu(Entry.PROGRAMMATIC, 40)
    introduction = (
        "Each quarter of an hour, buyers are offered the spare spots of screens whose players are in touch."
    )
    steps, page_template = Steps("admin:ooh_market_auction_change"), "ooh_market/programmatic/auction.html"
    list_display = ["start", "buyer", "screens", "spots", "bids", "wins", "failures"]
    list_select_related = ["buyer"]
    list_filter = ["buyer"]


@admin.register(Win)
class WinAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.PROGRAMMATIC, 50)
    introduction = (
        "Each winning bid is listed here for 35 days. It is billed only if its screen reports the play."
    )
    list_display = ["start", "screen", "buyer", "creative", "bid", "impressions", "outcome"]
    list_display_links = None
    list_select_related = ["spot__face", "spot__creative", "auction__buyer"]
    list_filter = ["notice"]
    fields = ["start", "deal", "cpm", "impressions", "played_at", "notice"]
    ordering = ["-pk"]
    sortable_by = ()

    def screen(self, win: Win) -> str:
        return win.spot.face.code

    def buyer(self, win: Win) -> str:
        return f"{win.auction.buyer}, deal {win.deal}" if win.deal else str(win.auction.buyer)

    def creative(self, win: Win) -> str:
        return str(win.spot.creative)

    @admin.display(description="Price")
    def bid(self, win: Win) -> str:
        return f"{format_money(win.cpm)} CPM"

    def outcome(self, win: Win) -> str:
        if win.spot.is_withdrawn and not win.played_at:
            return "Withdrawn for a ban"
        if not win.played_at:
            return "To come" if win.start > timezone.now() else "No play reported"
        return f"Played. Notice: {win.get_notice_display().lower()}" if win.notice else "Played"


@BILLING.add("Issue the invoice", warning="An invoice cannot be changed, only credited or cancelled.")
class Bill(Step[BuyerStatement]):
    text = "For all of this month that is on no invoice yet. The billing run issues it too."

    @classmethod
    def suits(cls, record: BuyerStatement) -> bool:
        return record.has_ended and record.uninvoiced > 0

    def take(self, by: User) -> None:
        self.done = f"{statements.invoice_statement(self.record)} is issued."


@admin.register(BuyerStatement)
class BuyerStatementAdmin(StepsAdmin):
    menu = Menu(Entry.PROGRAMMATIC, 60, "Statements")
    introduction = "Each buyer has a statement for each month in which a spot that it won has played."
    steps, page_template = BILLING, "ooh_market/programmatic/statement.html"
    list_display = ["__str__", "played", "seen", "total", "standing"]
    list_filter = ["buyer"]
    actions = ["bill"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return BuyerStatement.objects.with_invoiced().select_related("buyer__payer")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        response: Any = super().change_view(request, object_id)
        if context := getattr(response, "context_data", None):
            context["parts"] = {
                title: statements.rows_by(context["record"], field)
                for title, field in (("Deal", "deal"), ("Day", "day"))
            }
        return response

    def has_bill_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ooh_market.change_buyerstatement")

    @admin.action(description="Issue the invoices", permissions=["bill"])
    @asks_first("Each month that is over is invoiced, as far as it is on no invoice yet.")
    def bill(self, request: HttpRequest, chosen: QuerySet[BuyerStatement]) -> None:
        for each in chosen:
            attempt(request, partial(statements.invoice_statement, each), f"{each} is invoiced.")

    @admin.display(description="Plays", ordering="plays")
    def played(self, statement: BuyerStatement) -> str:
        return f"{statement.plays:,}"

    @admin.display(description="Impressions", ordering="impressions")
    def seen(self, statement: BuyerStatement) -> str:
        return f"{statement.impressions:,.0f}"

    @admin.display(description="Before tax", ordering="amount")
    def total(self, statement: BuyerStatement) -> str:
        return format_money(statement.amount)

    @admin.display(description="Status")
    def standing(self, statement: BuyerStatement) -> str:
        if not statement.has_ended:
            return "Running"
        return f"{format_money(statement.uninvoiced)} to invoice" if statement.uninvoiced > 0 else "Invoiced"


@page("programmatic/statements/<int:pk>.pdf", permission="ooh_market.view_buyerstatement")
def buyer_statement_file(request: HttpRequest, pk: int) -> Any:
    return pdf_response(statement_pdf(get_object_or_404(BuyerStatement, pk=pk)), f"buyer-statement-{pk}")


@admin.register(AuctionPolicy)
class AuctionPolicyAdmin(SettingsAdmin):
    menu = Menu(Entry.PROGRAMMATIC, 70, "Settings")
    form = PolicyForm

    @admin.display(description="Blocked advertisers")
    def blocked_domains_in_words(self, policy: AuctionPolicy) -> str:
        return ", ".join(policy.blocked_domains) or "None"


@REVIEW.add("Approve")
class Approve(Step[BidCreative]):
    text = "Bans and separation go by the category that you give it."
    category = forms.ChoiceField(required=False)
    new_category = forms.CharField(label="Or a new category", max_length=100, required=False)

    def __init__(self, record: BidCreative, data: Any = None) -> None:
        super().__init__(record, data)
        # A lease's words are offered too, or its ban could be missed for a synonym.
        banned = Lease.objects.exclude(banned_categories=[]).values_list("banned_categories", flat=True)
        names = {category_key(name): name for each in banned for name in each} | known_categories()
        choices = [("", "Choose a category"), *((name, name) for _, name in sorted(names.items()))]
        self.fields["category"] = forms.ChoiceField(choices=choices, required=False)
        self.initial["category"] = record.creative and names.get(category_key(record.creative.category))

    @classmethod
    def suits(cls, record: BidCreative) -> bool:
        return bool(
            record.creative
            and not (record.creative.status == Creative.Status.APPROVED and record.creative.category)
        )

    def take(self, by: User) -> BidCreative | None:
        creatives.approve(self.record, self.cleaned_data["new_category"] or self.cleaned_data["category"])
        self.done = f"“{self.record}” is approved."
        return BidCreative.objects.awaiting_approval().order_by("pk").first()


@REVIEW.add("Reject", warning="It cannot win, and loses the spots that it has won and not yet played.")
class Reject(Step[BidCreative]):
    @classmethod
    def suits(cls, record: BidCreative) -> bool:
        return bool(record.creative and record.creative.status != Creative.Status.REJECTED)

    def take(self, by: User) -> BidCreative | None:
        creatives.reject(self.record)
        self.done = f"“{self.record}” is rejected."
        return BidCreative.objects.awaiting_approval().order_by("pk").first()


@REVIEW.add("Fetch it again")
class FetchAgain(Step[BidCreative]):
    text = "For when its host is now allowed, or the buyer has put it right."

    @classmethod
    def suits(cls, record: BidCreative) -> bool:
        return bool(record.problem)

    def take(self, by: User) -> None:
        creatives.fetch_again(self.record)


class StandingFilter(admin.SimpleListFilter):
    title, parameter_name = "status", "standing"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [*Creative.Status.choices, ("unusable", "Unusable")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "unusable":
            return queryset.exclude(problem="")
        return (
            queryset.filter(creative__status=self.value())
            if self.value() in Creative.Status.values
            else queryset
        )


@admin.register(BidCreative)
class BidCreativeAdmin(StepsAdmin):
    menu = Menu(Entry.ARTWORK, 30)
    introduction = (
        "What buyers bid with is fetched and checked, and waits here for your approval before it can win."
    )
    steps, page_template = REVIEW, "ooh_market/programmatic/creative.html"
    list_display = ["thumbnail", "__str__", "buyer", "category", "standing", "seen_at"]
    list_display_links = ["__str__"]
    list_select_related = ["buyer", "creative"]
    list_filter = [StandingFilter, "buyer"]
    search_fields = ["domain", "crid", "buyer__name"]

    class Media:
        css = {"all": ["creatives/previews.css"]}

    @admin.display(description="Picture")
    def thumbnail(self, wanted: BidCreative) -> str:
        context = {"creative": wanted.creative, "small": True}
        return render_to_string("billboards/creatives/staff_preview.html", context) if wanted.creative else ""

    def category(self, wanted: BidCreative) -> str:
        return wanted.creative.category if wanted.creative else ""

    @admin.display(description="Status")
    def standing(self, wanted: BidCreative) -> str:
        return wanted.standing
