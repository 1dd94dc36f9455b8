"""Choosing among thousands of records on a console page: a select box that searches as you type."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse_lazy
from django.views.decorators.http import require_safe
from unfold.widgets import AutocompleteWidgetMixin

from waypost.core.console import PAGES, Page
from waypost.core.searching import search, search_text

OFFERED = 30


@dataclass(frozen=True)
class Picker:
    """Making one also serves its search, at `/admin/pick/<name>/`. A page that has one needs `form.media`."""

    name: str
    permission: str
    records: Callable[[], QuerySet[Any]]
    searched: Sequence[str]
    label: Callable[[Any], str] = str
    key: str = "pk"

    def __post_init__(self) -> None:
        PAGES.append(
            Page(f"pick/{self.name}/", self.url_name, require_safe(self._search), self.permission, None)
        )

    @property
    def url_name(self) -> str:
        return f"pick_{self.name}"

    def one(self) -> forms.Select:
        return _One(self)

    def several(self) -> forms.SelectMultiple:
        return _Several(self)

    def labels(self, records: Iterable[Any]) -> dict[Any, str]:
        return {getattr(record, self.key): self.label(record) for record in records}

    def _search(self, request: HttpRequest) -> HttpResponse:
        """Answers in select2's format."""
        labels = self.labels(search(self.records(), self.searched, request.GET.get("term", ""))[:OFFERED])
        return JsonResponse({"results": [{"id": key, "text": label} for key, label in labels.items()]})


class _One(AutocompleteWidgetMixin, forms.Select):
    """The page holds only the options that are chosen."""

    def __init__(self, picker: Picker) -> None:
        self.picker = picker
        address = reverse_lazy(f"admin:{picker.url_name}")
        super().__init__({"data-ajax--url": address, "data-width": "min(22rem, 78vw)"})
        self.attrs["data-placeholder"] = "Type to search"

    def use_required_attribute(self, initial: Any) -> bool:
        return False  # a browser cannot point at a select that select2 has hidden

    def optgroups(self, name: str, value: list[str], attrs: Any = None) -> Any:
        chosen = self.picker.records().filter(**{f"{self.picker.key}__in": list(self._keys(value))})
        blank = {} if self.allow_multiple_selected else {"": ""}
        self.choices = list((blank | self.picker.labels(chosen)).items())
        return super().optgroups(name, value, attrs)

    def _keys(self, posted: list[str]) -> Iterable[Any]:
        meta = self.picker.records().model._meta
        field = meta.pk if self.picker.key == "pk" else meta.get_field(self.picker.key)
        for text in filter(None, posted):
            try:
                yield field.clean(search_text(text), None)
            except ValidationError:
                continue  # the form says what is wrong with it


class _Several(_One, forms.SelectMultiple):
    pass
