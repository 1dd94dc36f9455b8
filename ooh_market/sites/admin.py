from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin
from django.db.models import Count, Prefetch, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.text import Truncator, capfirst

from billboards.inventory.models import Face, Site
from ooh_market.sites import notices
from ooh_market.sites.forms import CostForm, LeaseForm, ScannedForm, SiteForm
from ooh_market.sites.models import Cost, Landlord, Lease, Permit, Scan
from ooh_market.sites.restrictions import leases_changed
from waypost.core.admin_fields import DAY_FIELDS
from waypost.core.console import Entry, Menu, RecordAdmin, asks_first, attempt, page
from waypost.core.papers import download
from waypost.core.templatetags.waypost import money
from waypost.ledger.balances import balance
from waypost.ledger.models import Account

CODES_ONLY = Prefetch("faces", Face.objects.only("code", "name", "site", "area"))


def _only(name: str, heading: str, label: str, records: Callable[[], QuerySet[Any]]) -> Any:
    class Only(admin.SimpleListFilter):
        parameter_name, title = name, heading

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [("1", label)]

        def queryset(self, request: HttpRequest, shown: QuerySet[Any]) -> QuerySet[Any]:
            return shown.filter(pk__in=records().values("pk")) if self.value() else shown

    return Only


def _codes(records: Iterable[Any]) -> str:
    return Truncator(", ".join(dict.fromkeys(each.code for each in records))).chars(40)


@admin.register(Site)
class SiteAdmin(RecordAdmin):
    menu = Menu(Entry.SITES, 10)
    introduction = "Faces that stand at one point share a site. They are grouped as you add or import them."
    form = SiteForm
    fields = ["name", "faces", "notes", "papers"]
    readonly_fields = ["papers"]
    list_display = ["name", "area", "its_faces", "leases", "permits"]
    list_filter = [
        _only("unleased", "lease", "Without a lease", lambda: Site.objects.filter(faces__leases=None))
    ]
    search_fields = ["name", "faces__code", "faces__area"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Site]:
        return Site.objects.prefetch_related(CODES_ONLY, "faces__leases", "faces__permits")

    def save_related(self, request: HttpRequest, form: Any, *args: Any) -> None:
        form.instance.faces.set(form.cleaned_data["faces"])

    def area(self, site: Site) -> str:
        return next((face.area for face in site.faces.all()), "")

    @admin.display(description="Faces")
    def its_faces(self, site: Site) -> str:
        return _codes(site.faces.all())

    faces_in_words = its_faces

    def leases(self, site: Site) -> str:
        return _codes(lease for face in site.faces.all() for lease in face.leases.all())

    def permits(self, site: Site) -> str:
        return _codes(permit for face in site.faces.all() for permit in face.permits.all())

    @admin.display(description="Leases and permits")
    def papers(self, site: Site) -> str:
        if not site.pk:
            return "Save the site first."
        context = {
            "site": site,
            "face_ids": ",".join(str(face.pk) for face in site.faces.all()),
            "leases": Lease.objects.filter(faces__site=site).select_related("landlord").distinct(),
            "permits": Permit.objects.filter(faces__site=site).distinct(),
        }
        return render_to_string("ooh_market/sites/papers.html", context)


class ScannedAdmin(RecordAdmin):
    form: Any = ScannedForm
    formfield_overrides = DAY_FIELDS
    readonly_fields = ["scanned"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related(CODES_ONLY)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fields = ["scanned"] if obj else []
        if obj is None or self.has_change_permission(request, obj):
            fields += ["new_scan", *(["removed_scans"] if obj and obj.scans.exists() else [])]
        return [*super().get_fieldsets(request, obj), ("Scans", {"fields": fields})]

    def save_related(self, request: HttpRequest, form: Any, *args: Any) -> None:
        super().save_related(request, form, *args)
        form.save_scans()

    @admin.display(description="Faces")
    def its_faces(self, record: Lease | Permit) -> str:
        return _codes(record.faces.all())

    @admin.display(description="Next date")
    def next_date(self, record: Lease | Permit) -> str:
        return str(capfirst(notices.next_date(record)))

    @admin.display(description="On file")
    def scanned(self, record: Lease | Permit) -> str:
        links = ((reverse("admin:scan_file", args=[each.pk]), each) for each in record.scans.all())
        return (
            format_html_join("", '<p><a class="text-primary-600" href="{}">{}</a></p>', links) or "None yet"
        )

    @admin.action(description="Take off Today until the next reminder", permissions=["change"])
    def put_by(self, request: HttpRequest, records: QuerySet[Any]) -> None:
        self.message_user(request, f"Taken off Today: {notices.put_by(records)}.")


@admin.register(Lease)
class LeaseAdmin(ScannedAdmin):
    menu = Menu(Entry.SITES, 20)
    introduction = "A lease says what you owe a landlord for some faces, and until when they may stand."
    form = LeaseForm
    list_display = ["code", "landlord", "its_faces", "rent", "next_date"]
    list_select_related = ["landlord"]
    list_filter = [
        _only("due", "dates", "On Today", notices.leases_to_see),
        _only("bans", "bans", "With banned categories", lambda: Lease.objects.exclude(banned_categories=[])),
    ]
    search_fields = ["code", "landlord__name", "faces__code"]
    actions = ["put_by"]
    fieldsets = [
        (
            None,
            {"fields": [("code", "landlord"), "faces", ("start", "end"), "notice_by", "banned_categories"]},
        ),
        (
            "Rent",
            {
                "description": "These hold for the whole term. For new ones, end this lease and add another.",
                "fields": [("annual_rent", "yearly_rise"), ("share", "rule"), "paid_through"],
            },
        ),
    ]

    def save_related(self, request: HttpRequest, form: Any, *args: Any) -> None:
        super().save_related(request, form, *args)
        leases_changed.send(Lease)

    def rent(self, lease: Lease) -> str:
        return lease.terms

    @admin.display(description="Banned categories")
    def banned_categories_in_words(self, lease: Lease) -> str:
        return ", ".join(lease.banned_categories) or "None"


@admin.register(Permit)
class PermitAdmin(ScannedAdmin):
    menu = Menu(Entry.SITES, 30)
    introduction = "A permit is an authority's leave for some faces to stand. Today reminds you to renew it."
    list_display = ["code", "authority", "its_faces", "fee", "next_date"]
    list_filter = [_only("due", "dates", "On Today", notices.permits_to_see)]
    search_fields = ["code", "authority", "faces__code"]
    actions = ["renew", "put_by"]
    fieldsets = [(None, {"fields": [("code", "authority"), "faces", ("expires", "annual_fee")]})]

    @admin.display(description="Annual fee", ordering="annual_fee")
    def fee(self, permit: Permit) -> str:
        return money(permit.annual_fee)

    @admin.action(description="Renew for a year", permissions=["change"])
    @asks_first("Each expires a year later, and its fee is entered as a cost today.")
    def renew(self, request: HttpRequest, permits: QuerySet[Permit]) -> None:
        attempt(request, lambda: list(map(notices.renew_permit, permits)), "Renewed for a year.")


@admin.register(Landlord)
class LandlordAdmin(RecordAdmin):
    menu = Menu(Entry.SITES, 40)
    introduction = "A landlord gets one statement for all of their leases."
    list_display = ["name", "email", "leases"]
    search_fields = ["name", "email"]
    readonly_fields = ["owed"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Landlord]:
        return Landlord.objects.annotate(lease_count=Count("leases")).order_by("name", "pk")

    @admin.display(ordering="lease_count")
    def leases(self, landlord: Any) -> int:
        return landlord.lease_count

    @admin.display(description="Accrued and not yet paid")
    def owed(self, landlord: Landlord) -> str:
        return money(0 - balance(Account.PAYABLE, party=landlord) if landlord.pk else None)


@admin.register(Cost)
class CostAdmin(RecordAdmin):
    menu = Menu(Entry.PROFIT, 20)
    introduction = "Power, printing, repairs and whatever else a face costs besides its rent."
    form = CostForm
    formfield_overrides = DAY_FIELDS
    list_display = ["date", "face", "kind", "reference", "cost"]
    list_select_related = ["face"]
    list_filter = ["date"]
    search_fields = ["face__code", "kind", "reference"]

    @admin.display(description="Amount", ordering="amount")
    def cost(self, cost: Cost) -> str:
        return money(cost.amount)


@page("scans/<int:pk>/", permission="ooh_market.view_lease")
def scan_file(request: HttpRequest, pk: int) -> Any:
    scan = get_object_or_404(Scan, pk=pk)
    return download(request, scan.file, scan.name)
