"""Steps: the forms under “What next” on a record's page in the admin. Each calls one use case.

STEPS = Steps("admin:leases_lease_change")

@STEPS.add("End the lease", warning="Its faces can no longer be sold.")
class End(Step[Lease]):
    last = DayField()

    def take(self, by: User) -> None:
        end_lease(self.record, by=by, **self.cleaned_data)

The page's template includes `console/steps.html`, and `StepsAdmin` or `Steps.respond` serves it.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import models, transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from waypost.core.console import ReadOnlyAdmin, render_page
from waypost.errors import Refusal

Record = TypeVar("Record", bound=models.Model)
Form = TypeVar("Form", bound=type["Step[Any]"])


class Step(forms.Form, Generic[Record]):
    title: ClassVar[str]
    text: ClassVar[str] = ""
    warning: ClassVar[str] = ""
    """For a step that cannot be undone: it is shown before the step is taken."""
    done = ""
    """What to say afterwards, where there is more to say than that it is done."""

    def __init__(self, record: Record, data: Any = None) -> None:
        super().__init__(data, initial=forms.model_to_dict(record))
        self.record = record

    @classmethod
    def suits(cls, record: Record) -> bool:
        """Whether the page offers it. The use case must still refuse, since the page may be old."""
        return True

    @property
    def version_seen(self) -> str:
        """The `version` in the context of the page that the form was on."""
        return str(self.data.get("version", ""))

    def take(self, by: Any) -> Record | None:
        """May give another record to go on to."""
        raise NotImplementedError

    def submit(self, by: Any) -> Record | None:
        """The record to go on to. A step that waits to be confirmed gives None, to stay on the page."""
        return self.take(by) or self.record


class Steps:
    """The steps of one kind of record, in the order that they were added."""

    def __init__(self, page_name: str) -> None:
        self._page_name = page_name
        self._forms: dict[str, type[Step[Any]]] = {}

    def add(self, title: str, **attributes: Any) -> Callable[[Form], Form]:
        def register(form: Form) -> Form:
            prefix = form.__name__.lower()
            for name, value in {"title": title, "prefix": prefix, **attributes}.items():
                setattr(form, name, value)
            self._forms[prefix] = form
            return form

        return register

    def respond(
        self, request: HttpRequest, record: models.Model, render: Callable[..., HttpResponse]
    ) -> HttpResponse:
        """Take the step that was sent and redirect, or else `render(steps=..., sent=...)`."""
        may_change = request.user.has_perm(f"{record._meta.app_label}.change_{record._meta.model_name}")
        if request.method == "POST" and not may_change:
            raise PermissionDenied
        form = self._forms.get(request.POST.get("step", ""))
        sent = form(record, request.POST) if form else None
        if sent:
            sent.files = request.FILES
        if sent and sent.is_valid():
            try:
                with transaction.atomic():
                    outcome = sent.submit(request.user)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                record.refresh_from_db()  # the step may have changed the one in memory
            else:
                if outcome:
                    messages.success(request, sent.done or f"“{sent.title}” is done.")
                    return redirect(self._page_name, outcome.pk)
        offered = [each for each in self._forms.values() if may_change and each.suits(record)]
        return render(steps=[sent if each is form else each(record) for each in offered], sent=sent)


class StepsAdmin(ReadOnlyAdmin):
    """A list whose records are changed only by the steps on their pages."""

    steps: Steps
    page_template: str

    def page_context(self, record: Any) -> dict[str, Any]:
        """What its template needs besides `record` and the steps."""
        return {}

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (record := self.get_object(request, object_id)):
            raise Http404

        def render(**context: Any) -> HttpResponse:
            context |= self.page_context(record)
            return render_page(request, self.page_template, str(record), record=record, **context)

        return self.steps.respond(request, record, render)
