"""The office's side of field work."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from unfold import widgets

from billboards.crews import orders
from billboards.crews.models import Crew, Outage, WorkOrder, WorkPhoto, today
from billboards.inventory.models import Face
from billboards.inventory.pickers import FACES
from waypost.accounts.models import User
from waypost.core.admin_fields import DAY_FIELDS
from waypost.core.console import Entry, Menu, RecordAdmin, attempt, page, render_page
from waypost.core.forms import DayField
from waypost.core.serving import media_response
from waypost.core.steps import Step, Steps, StepsAdmin
from waypost.errors import Refusal

Kind, Status = WorkOrder.Kind, WorkOrder.Status
STEPS = Steps("admin:billboards_workorder_change")


class OrderStep(Step[WorkOrder]):
    @classmethod
    def suits(cls, record: WorkOrder) -> bool:
        return record.status in (Status.OPEN, Status.FAILED)


@STEPS.add("Give it to a crew")
class Assign(OrderStep):
    text = "It appears on that crew's phone. An order that could not be done is tried again."
    crew = forms.ModelChoiceField(Crew.objects.all(), required=False, empty_label="Nobody yet")

    def take(self, by: User) -> None:
        orders.assign(self.record, self.cleaned_data["crew"])


@STEPS.add("Record it as done")
class Done(OrderStep):
    day = DayField(initial=today)
    note = forms.CharField(max_length=4000, required=False)

    def take(self, by: User) -> None:
        if problem := orders.report_work(self.record, by="The office", **self.cleaned_data).problem:
            raise Refusal(problem)


@STEPS.add(
    "Cancel the order", warning="It leaves the crew's list. A poster that is still booked is ordered anew."
)
class Cancel(OrderStep):
    @classmethod
    def suits(cls, record: WorkOrder) -> bool:
        return record.status == Status.FAILED or (super().suits(record) and not record.follows_booking)

    def take(self, by: User) -> None:
        orders.cancel(self.record)


@admin.register(WorkOrder)
class WorkOrderAdmin(StepsAdmin):
    menu = Menu(Entry.FIELD_WORK, 12)
    introduction = "Postings and removals are ordered a week ahead, by themselves. You order the rest."
    steps, page_template = STEPS, "billboards/crews/order.html"
    list_before_template = "billboards/crews/order_links.html"
    list_display = ["work", "area", "due", "crew", "status"]
    list_select_related = ["face", "crew"]
    list_filter = ["status", "kind", "crew", "face__area"]
    search_fields = ["face__code", "face__name", "face__area", "flight__reservation__label"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if self.has_view_permission(request):
            orders.follow_bookings()
        return super().changelist_view(request, extra_context)

    def get_actions(self, request: HttpRequest, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """One for each crew."""

        def give_to(crew: Crew) -> tuple[Any, str, str]:
            def give(_: Any, request: HttpRequest, chosen: Any) -> None:
                waiting = chosen.unfinished()
                attempt(request, lambda: [orders.assign(each, crew) for each in waiting], f"Given to {crew}.")

            return give, f"give_to_{crew.pk}", f"Give to {crew}".replace("%", "%%")

        crews = Crew.objects.all() if request.user.has_perm("billboards.change_workorder") else []
        own = {action[1]: action for action in map(give_to, crews)}
        return super().get_actions(request, *args, **kwargs) | own

    @admin.display(ordering="face__code")
    def work(self, order: WorkOrder) -> str:
        return str(order)

    @admin.display(ordering="face__area")
    def area(self, order: WorkOrder) -> str:
        return order.face.area


class OrderForm(forms.Form):
    kind = forms.ChoiceField(choices=[(each.value, each.label) for each in (Kind.REPAIR, Kind.CHANGE)])
    face = forms.ModelChoiceField(Face.objects.all(), widget=FACES.one())
    due = DayField(initial=today)
    crew = forms.ModelChoiceField(Crew.objects.all(), required=False, empty_label="Whichever covers its area")
    instructions = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 3}))


@page("work/new/", permission="billboards.change_workorder")
def new_work_order(request: HttpRequest) -> HttpResponse:
    form = OrderForm(request.POST or None)
    if form.is_valid() and attempt(request, lambda: orders.order_work(**form.cleaned_data), "Ordered."):
        return redirect("admin:billboards_workorder_changelist")
    return render_page(request, "billboards/crews/new_order.html", "Order work", form=form)


@page("work/photos/<int:pk>/", permission="billboards.view_workorder")
def work_photo(request: HttpRequest, pk: int) -> Any:
    return media_response(request, get_object_or_404(WorkPhoto, pk=pk).file)


class CrewForm(forms.ModelForm[Crew]):
    areas = forms.MultipleChoiceField(
        choices=lambda: Face.objects.area_choices(),
        required=False,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="New orders in these areas go to this crew, and so do those that wait for one.",
    )


@admin.register(Crew)
class CrewAdmin(RecordAdmin):
    menu = Menu(Entry.FIELD_WORK, 14)
    introduction = "A crew gets a link that shows its own jobs on a phone, with or without a signal."
    form = CrewForm
    fields = ["name", "areas", "link"]
    readonly_fields = ["link"]
    list_display = ["name", "areas_in_words", "open_orders", "link"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Crew]:
        counted = Crew.objects.annotate(open=Count("orders", filter=Q(orders__status=Status.OPEN)))
        return counted.order_by("name", "pk")

    def save_model(self, request: HttpRequest, obj: Crew, form: Any, change: bool) -> None:
        obj.save()
        WorkOrder.objects.open().filter(crew=None, face__area__in=obj.areas).update(crew=obj)

    @admin.display(description="Areas")
    def areas_in_words(self, crew: Crew) -> str:
        return ", ".join(crew.areas)

    def open_orders(self, crew: Any) -> int:
        return crew.open

    @admin.display(description="Phone link")
    def link(self, crew: Crew) -> str:
        if not crew.pk:
            return "Save the crew first."
        address, label = reverse("admin:crew_link", args=[crew.pk]), "Replace" if crew.token_hash else "Make"
        return format_html('<a class="text-primary-600" href="{}">{} its link</a>', address, label)


@page("crews/<int:pk>/link/", permission="billboards.view_crew")
def crew_link(request: HttpRequest, pk: int) -> HttpResponse:
    crew = get_object_or_404(Crew, pk=pk)
    link = orders.new_link(crew) if request.method == "POST" else ""
    return render_page(request, "billboards/crews/link.html", f"Link for {crew}", crew=crew, link=link)


@admin.register(Outage)
class OutageAdmin(RecordAdmin):
    menu = Menu(Entry.FIELD_WORK, 16)
    introduction = (
        "An outage, such as lights that are out, orders a repair and drafts a credit for what is sold."
    )
    formfield_overrides = DAY_FIELDS
    list_display = ["face", "what", "first", "last", "percent"]
    list_select_related = ["face"]
    list_filter = [("last", admin.EmptyFieldListFilter)]
    search_fields = ["face__code", "what"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["face"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """One that was entered by mistake has its credits waived."""
        return False

    def save_model(self, request: HttpRequest, obj: Outage, form: Any, change: bool) -> None:
        orders.save_outage(obj)
