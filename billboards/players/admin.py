from collections import Counter
from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from billboards.inventory.models import Face
from billboards.players.health import Health, State, read_health
from billboards.players.models import Player
from billboards.players.tokens import add_player, pair, revoke
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, attempt, page, render_page

VIEW = "billboards.view_player"
COLOURS = {State.SILENT: "#b42318", State.ONLINE: "#15803d", State.WAITING: "#ca8a04"}
ADDRESS_OF = {
    Player.Kind.BROWSER: "player:page",
    Player.Kind.VAST: "player:vast",
    Player.Kind.SMIL: "player:smil",
}


class PairForm(forms.Form):
    code = forms.CharField(max_length=20, widget=forms.TextInput({"autocomplete": "off", "size": 10}))


class AddressForm(forms.Form):
    kind = forms.TypedChoiceField(label="For", choices=Player.Kind, coerce=Player.Kind)


@admin.register(Player)
class PlayerAdmin(ReadOnlyAdmin):
    fields = list_display = ("face", "kind", "created_at", "last_seen", "revoked_at")
    list_filter = ("kind",)
    list_select_related = ("face",)
    search_fields = ("face__code", "face__name")

    def has_delete_permission(self, request: HttpRequest, obj: Player | None = None) -> bool:
        """Deleting a screen asks this of each of its players."""
        return bool(obj and obj.revoked_at) and request.user.has_perm("billboards.delete_player")


@page("players/", permission=VIEW, menu=Menu(Entry.SCREENS, 10, "Screen health"))
def screen_health(request: HttpRequest) -> HttpResponse:
    screens = read_health()
    counts = Counter(health.state for health in screens)
    mapped = [each for each in screens if None not in (each.face.latitude, each.face.longitude)]
    return render_page(
        request,
        "billboards/players/health.html",
        "Screen health",
        counts=[(state.label, counts[state]) for state in State],
        markers=[_marker(each, request.path) for each in mapped],
        page=Paginator(screens, 50).get_page(request.GET.get("page")),
    )


@page("players/<int:face_id>/", permission=VIEW)
def screen_players(request: HttpRequest, face_id: int) -> HttpResponse:
    face, address = get_object_or_404(Face.objects.screens(), pk=face_id), None
    pair_form = PairForm(request.POST if "code" in request.POST else None)
    address_form = AddressForm(request.POST if "kind" in request.POST else None)
    if pair_form.is_valid():
        attempt(request, lambda: pair(pair_form.cleaned_data["code"], face), "Paired. It starts in a moment.")
        return redirect(request.path)
    if address_form.is_valid():
        kind = address_form.cleaned_data["kind"]
        address = request.build_absolute_uri(reverse(ADDRESS_OF[kind], args=[add_player(face, kind)[1]]))
    return render_page(
        request,
        "billboards/players/screen.html",
        f"Players of {face}",
        face=face,
        players=face.players.filter(revoked_at=None).order_by("pk"),
        pair_form=pair_form,
        address_form=address_form,
        address=address,
        pairing_address=request.build_absolute_uri(reverse("player:pairing")),
    )


@page("players/revoke/<int:player_id>/", permission=VIEW)
@require_POST
def revoke_player(request: HttpRequest, player_id: int) -> HttpResponse:
    player = get_object_or_404(Player, pk=player_id)
    attempt(
        request, lambda: revoke(player), "Revoked. It can still hand in the plays that it has not yet sent."
    )
    return redirect("admin:screen_players", player.face_id)


def _marker(health: Health, list_address: str) -> dict[str, Any]:
    face = health.face
    return {
        "id": face.pk,
        "latitude": face.latitude,
        "longitude": face.longitude,
        "title": str(face),
        "text": " · ".join(filter(None, (str(health.state.label), health.playing))),
        "url": f"{list_address}{face.pk}/",
        "colour": COLOURS.get(health.state, "#64748b"),
    }
