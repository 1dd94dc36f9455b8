from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect

from billboards.switching.comparison import evaluations, latest_comparison
from billboards.switching.display import markers_for
from billboards.switching.models import Network, Replay
from billboards.switching.on_air import on_air
from billboards.switching.screens import mapped_screens, switching_screens
from waypost.core.console import Entry, Menu, RecordAdmin, page, render_page
from waypost.core.forms import DayField
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue

VIEW = "billboards.view_network"


class NetworkForm(forms.ModelForm[Network]):
    class Meta:
        model = Network
        fields = ("name", "is_switching", "faces")
        widgets = {"faces": forms.CheckboxSelectMultiple}
        error_messages = {"faces": {"required": "Choose at least one screen."}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["faces"]
        field.queryset = mapped_screens().order_by("code")


class ReplayForm(forms.Form):
    network = forms.ModelChoiceField(Network.objects.all(), required=False, empty_label="All")
    day = DayField(required=False)


@admin.register(Network)
class NetworkAdmin(RecordAdmin):
    menu = Menu(Entry.ROADSIDE, 20)
    introduction = "A network's screens are sold together, and switch ads for passing traffic."
    list_display = ("name", "screens", "is_switching")
    search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Network]:
        return super().get_queryset(request).annotate(screen_count=Count("faces"))

    @admin.display(ordering="screen_count")
    def screens(self, network: Any) -> int:
        return network.screen_count

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        """A network is drawn on a map, not filled in."""
        return (
            redirect("admin:edit_network", object_id)
            if (object_id or "").isdigit()
            else redirect("admin:draw_network")
        )


@page("roadside/networks/new/", permission=VIEW)
def draw_network(request: HttpRequest) -> HttpResponse:
    return _network_page(request, None)


@page("roadside/networks/<int:pk>/", permission=VIEW)
def edit_network(request: HttpRequest, pk: int) -> HttpResponse:
    return _network_page(request, get_object_or_404(Network, pk=pk))


def _network_page(request: HttpRequest, network: Network | None) -> HttpResponse:
    title = network.name if network else "Draw a network"
    form = NetworkForm(request.POST if request.method == "POST" else None, instance=network)
    if form.is_valid():
        messages.success(request, f"Saved {form.save()}.")
        return redirect("admin:billboards_network_changelist")
    markers = markers_for(mapped_screens())
    return render_page(
        request, "billboards/switching/network.html", title, form=form, network=network, markers=markers
    )


@page("roadside/now/", permission=VIEW, menu=Menu(Entry.ROADSIDE, 10, "On air"))
def switching_now(request: HttpRequest) -> HttpResponse:
    screens = markers_for(switching_screens())
    return render_page(request, "billboards/switching/now.html", "On air", screens=screens)


@page("roadside/now/feed/", permission=VIEW)
def switching_feed(request: HttpRequest) -> HttpResponse:
    return JsonResponse(on_air())


@page("roadside/replay/", permission=VIEW, menu=Menu(Entry.ROADSIDE, 30, "Replay"))
def switching_replay(request: HttpRequest) -> HttpResponse:
    replay = Replay.objects.select_related("network").first()
    initial = {"network": replay.network, "day": replay.day} if replay else {}
    form = ReplayForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        network, day = form.cleaned_data["network"], form.cleaned_data["day"]
        enqueue("replay_day", created_by=request.user, network=network and network.pk, day=str(day or ""))
        return redirect("admin:switching_replay")
    job = Job.objects.filter(kind="replay_day").first()
    return render_page(
        request, "billboards/switching/replay.html", "Replay a day", form=form, replay=replay, job=job
    )


@page("roadside/comparison/", permission=VIEW, menu=Menu(Entry.ROADSIDE, 40, "Comparison"))
def switching_comparison(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        enqueue("evaluate", created_by=request.user, model="switching")
        return redirect("admin:switching_comparison")
    template, job = "billboards/switching/comparison.html", evaluations().first()
    return render_page(request, template, "Ways to switch, compared", comparison=latest_comparison(), job=job)
