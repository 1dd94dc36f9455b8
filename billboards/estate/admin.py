from collections import Counter
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from billboards.estate.forms import DaypartsField, FaceForm, FacePhotoForm, MapForm
from billboards.estate.overview import Standing, standings
from billboards.estate.sites import group_into_sites
from billboards.inventory.listings import listings
from billboards.inventory.models import Face, FacePhoto, Rate
from billboards.inventory.venues import venue_names
from waypost.core.console import Entry, Menu, RecordAdmin, page, render_page
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.serving import media_response


class MappedFilter(admin.SimpleListFilter):
    title = "coordinates"
    parameter_name = "mapped"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "On the map"), ("no", "Not on the map")]

    def queryset(self, request: HttpRequest, faces: QuerySet[Face]) -> QuerySet[Face]:
        return faces.filter(latitude__isnull=self.value() == "no") if self.value() else faces


@admin.register(Face)
class FaceAdmin(RecordAdmin):
    menu = Menu(Entry.FACES, 10)
    introduction = "A face is one side of a billboard, or one screen."
    form = FaceForm
    list_before_template = "billboards/estate/list_links.html"
    list_display = ["code", "thumbnail", "name", "kind", "area", "venue", "slots", "price", "is_for_sale"]
    list_filter = ["kind", "is_for_sale", MappedFilter, "area"]
    search_fields = ["code", "name", "area"]
    actions = ["put_on_sale", "take_off_sale"]
    fieldsets = [
        (None, {"fields": [("code", "name"), ("kind", "venue_type"), ("size", "facing"), "is_for_sale"]}),
        ("Place", {"fields": [("latitude", "longitude"), ("area", "timezone"), "site"]}),
        ("Photo", {"fields": ["picture", ("new_photo", "remove_photo"), "further_photos"]}),
        (
            "Selling",
            {
                "fields": [
                    ("rate", "rate_period"),
                    "production_charge",
                    ("lead_days", "minimum_days"),
                    ("posting_cycle_days", "posting_cycle_start"),
                ]
            },
        ),
        (
            "Screen",
            {
                "fields": [
                    ("slots", "spot_seconds"),
                    ("pixel_width", "pixel_height"),
                    ("opens_at", "closes_at"),
                    ("daypart_starts", "allows_motion"),
                ]
            },
        ),
        ("Audience", {"fields": [("weekly_impressions", "population"), "impression_formula"]}),
        ("Notes", {"fields": ["notes"], "classes": ["collapse"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [
            "picture",
            "further_photos",
            *(() if request.user.has_perm("billboards.change_rate") else Rate.FIELDS),
        ]

    def save_model(self, request: HttpRequest, obj: Face, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        changed = set(form.changed_data)
        group_into_sites([obj.pk] if changed & {"latitude", "longitude"} and "site" not in changed else [])

    @admin.display(description="Venue type")
    def venue_type_in_words(self, face: Face) -> str:
        return venue_names().get(face.venue_type or 0, "Not set")

    @admin.display(description="Dayparts start at")
    def daypart_starts_in_words(self, face: Face) -> str:
        return DaypartsField().prepare_value(face.daypart_starts)

    @admin.display(description="Notes")
    def notes_in_words(self, face: Face) -> str:
        return format_html_join("", "<p>{}: {}</p>", face.notes.items())

    @admin.display(description="Photo")
    def thumbnail(self, face: Face) -> str:
        return _image(face, "width: 3.5rem; height: 2.25rem; object-fit: cover")

    @admin.display(description="Current photo")
    def picture(self, face: Face) -> str:
        return _image(face, "max-height: 16rem") or "None yet"

    def further_photos(self, face: Face) -> str:
        if not face.pk:
            return "Save the face first."
        address = reverse("admin:billboards_facephoto_changelist")
        links = [(f"{address}{each.pk}/change/", str(each)) for each in face.photos.all()]
        links.append((f"{address}add/?face={face.pk}", "Add a photo"))
        return format_html_join(" · ", '<a class="text-primary-600" href="{}">{}</a>', links)

    @admin.display(ordering="venue_type")
    def venue(self, face: Face) -> str:
        return venue_names().get(face.venue_type or 0, "").rpartition(" › ")[2]

    @admin.display(description="Own rate", ordering="rate")
    def price(self, face: Face) -> str:
        if face.rate is None:
            return "On request"
        return f"{format_money(face.rate)} / {face.get_rate_period_display().lower()}"

    @admin.action(description="Put on sale", permissions=["change"])
    def put_on_sale(self, request: HttpRequest, faces: QuerySet[Face]) -> None:
        self._set_for_sale(request, faces, is_for_sale=True)

    @admin.action(description="Take off sale (what is sold stays)", permissions=["change"])
    def take_off_sale(self, request: HttpRequest, faces: QuerySet[Face]) -> None:
        self._set_for_sale(request, faces, is_for_sale=False)

    def _set_for_sale(self, request: HttpRequest, faces: QuerySet[Face], *, is_for_sale: bool) -> None:
        changing = list(faces.exclude(is_for_sale=is_for_sale))
        for face in changing:
            face.is_for_sale = is_for_sale
            face.save()
        self.message_user(request, f"Faces changed: {len(changing)}.")


@admin.register(FacePhoto)
class FacePhotoAdmin(RecordAdmin):
    menu = Menu(Entry.FACES, 30)
    introduction = "Besides its main photo, a face can show others in the portal and in proposals."
    form = FacePhotoForm
    list_display = ["face", "thumbnail", "caption", "order"]
    list_select_related = ["face"]
    search_fields = ["face__code", "face__name", "caption"]
    ordering = ["-pk"]

    @admin.display(description="Photo")
    def thumbnail(self, each: FacePhoto) -> str:
        return format_html('<img src="{}" alt="" loading="lazy" style="height: 2.25rem">', each.photo.url)


def _image(face: Face, style: str) -> str:
    if not face.photo:
        return ""
    address = reverse("admin:face_photo", args=[face.pk])
    return format_html('<img src="{}" alt="" loading="lazy" style="border-radius: 6px; {}">', address, style)


@page("inventory/photos/<int:pk>/", permission="billboards.view_face")
def face_photo(request: HttpRequest, pk: int) -> Any:
    return media_response(request, get_object_or_404(Face, pk=pk).photo)


@page("inventory/map/", permission="billboards.view_face", menu=Menu(Entry.FACES, 20, "Map"))
def inventory_map(request: HttpRequest) -> HttpResponse:
    form = MapForm({"day": Installation.current().today().isoformat()} | request.GET.dict())
    wanted = form.cleaned_data if form.is_valid() else {}
    faces = Face.objects.filter(**{name: wanted[name] for name in ("kind", "area") if wanted.get(name)})
    if text := wanted.get("q"):
        faces = faces.matching(text)
    rows = standings(listings(faces), wanted.get("day") or Installation.current().today())
    address = reverse("admin:billboards_face_changelist")
    markers = [
        {
            "id": face.pk,
            "latitude": face.latitude,
            "longitude": face.longitude,
            "title": str(face),
            "text": f"{face.kind.capitalize()} · {standing.label}",
            "url": f"{address}{face.pk}/change/",
            "colour": standing.colour,
        }
        for face, standing in rows
        if face.latitude is not None and face.longitude is not None
    ]
    tally = Counter(standing for _, standing in rows)
    return render_page(
        request,
        "billboards/estate/map.html",
        "Inventory map",
        form=form,
        markers=markers,
        unmapped=len(rows) - len(markers),
        legend=[(standing, tally[standing]) for standing in Standing],
        listed=Paginator(rows, 50).get_page(request.GET.get("page")),
    )
