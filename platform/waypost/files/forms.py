from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.text import capfirst
from unfold.widgets import UnfoldAdminFileFieldWidget

from waypost.accounts.models import User
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.sides import are_on, is_on
from waypost.core.tokens import hash_of
from waypost.core.validators import validate_locale
from waypost.files.cells import Time
from waypost.files.models import Upload
from waypost.files.options import Options
from waypost.files.questions import Question
from waypost.files.registry import Field, exportable, get_kind, importable
from waypost.files.uploads import may_import
from waypost.files.writing import FORMATS

ENCODINGS = {
    "": "As detected",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "mac_roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
}
NONE = "(none)"
"""Stands for the empty answer, since an empty field is one that is not answered yet."""
PLAIN_OPTIONS = (
    "has_header",
    "sheet",
    "encoding",
    "locale",
    "zone",
    "create_missing",
    "overwrite",
    "skip_bad_rows",
)


class UploadForm(forms.Form):
    kind = forms.ChoiceField(label="What it holds")
    file = forms.FileField(
        widget=UnfoldAdminFileFieldWidget,
        help_text="CSV, Excel, JSON, GeoJSON or KML, plain or packed. Zip photos with it.",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kinds = [
            name
            for name, kind in sorted(importable().items())
            if is_on(kind.model.__module__) and may_import(user, name)
        ]
        self.fields["kind"].choices = _choices(self.kinds)  # type: ignore[attr-defined]


class ExportForm(forms.Form):
    table = forms.ChoiceField()
    first = DayField(label="From", required=False)
    last = DayField(label="To", required=False)
    format = forms.ChoiceField(choices=[(each, each.upper()) for each in FORMATS])

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        allowed = [
            name
            for name, export in sorted(exportable().items())
            if are_on(export.sides) and user.has_perm(export.permission)
        ]
        self.fields["table"].choices = _choices(allowed)  # type: ignore[attr-defined]


class MappingForm(forms.Form):
    """For each field, a column or one value for every row; and how to read the file."""

    has_header = forms.BooleanField(label="It has a header row", required=False)
    sheet = forms.ChoiceField(required=False)
    encoding = forms.ChoiceField(choices=ENCODINGS, required=False)
    locale = forms.CharField(
        required=False,
        validators=[validate_locale],
        help_text="Settles 03/04/2026 and 1.299 where the file does not.",
    )
    zone = forms.CharField(
        label="Time zone of the file",
        required=False,
        help_text="Like UTC or Europe/Berlin. Left empty, times are each face's own.",
    )
    create_missing = forms.BooleanField(required=False)
    overwrite = forms.BooleanField(label="Overwrite what was changed here", required=False)
    skip_bad_rows = forms.BooleanField(label="Skip bad rows", required=False)

    def __init__(self, upload: Upload, data: Any = None) -> None:
        self.kind, self.before = get_kind(upload.kind), Options(**upload.options)
        self.layout = upload.layout
        super().__init__(data, initial={name: getattr(self.before, name) for name in PLAIN_OPTIONS})
        self.fields["locale"].widget.attrs["placeholder"] = Installation.current().locale
        if sheets := self.layout.get("sheets"):
            self.fields["sheet"].choices = [("", "The best fit"), *zip(sheets, sheets, strict=True)]  # type: ignore[attr-defined]
        del self.fields["encoding" if sheets else "sheet"]

        if not any(isinstance(field.cell, Time) for field in self.kind.fields):
            del self.fields["zone"]
        if not self.before.overwrite:  # it is offered as a question, where it would matter
            del self.fields["overwrite"]
        # Named by a digest, so that an answer cannot reach another question after a second check.
        self.asked = {f"answer_{hash_of(question.key)[:12]}": question for question in upload.questions}
        for name, question in self.asked.items():
            self.fields[name] = _answer_field(question)
            self.fields[name].widget.attrs["form"] = "mapping"  # they are shown above it

        created = self.kind.creatable()
        self.fields["create_missing"].label = f"Create unknown {' and '.join(each.name for each in created)}"
        if not created:
            del self.fields["create_missing"]
        self.of_created = [
            field
            for other in created
            for name in ("kind", "timezone")
            if (field := other.field(name)) and not self.kind.field(name)
        ]
        for field in self.kind.fields:
            self._add_column_choice(field)
        for field in (*self.kind.fields, *self.of_created):
            self.fields[f"value_{field.name}"] = forms.CharField(
                label=f"{field.label} of those created",
                required=False,
                initial=self.before.values.get(field.name),
                widget=forms.TextInput(
                    {"aria-label": f"One {field.label.lower()} for every row", "size": 14}
                ),
            )

    def _add_column_choice(self, field: Field) -> None:
        choices = {"": "—"} | {
            self._name([place]): header for place, header in enumerate(self.layout.get("headers", []))
        }
        places = self.layout.get("mapping", {}).get(field.name)
        current = self._name(places) if places else self.before.mapping.get(field.name, "")
        self.fields[f"column_{field.name}"] = forms.ChoiceField(
            choices={**choices, current: choices.get(current, current)}, required=False, initial=current
        )

    def _name(self, places: list[int]) -> str:
        """By header where that is sure, so that it holds for each table of an archive."""
        headers = self.layout["headers"]
        return "+".join(
            headers[place]
            if headers.count(headers[place]) == 1 and not headers[place].isdecimal()
            else str(place + 1)
            for place in places
        )

    def rows(self) -> Iterator[dict[str, Any]]:
        for field in self.kind.fields:
            places = self.layout["mapping"].get(field.name, [])
            texts = (" ".join(row[place] for place in places).strip() for row in self.layout["sample"][:3])
            column, value = self[f"column_{field.name}"], self[f"value_{field.name}"]
            yield {"field": field, "column": column, "value": value, "sample": [*filter(None, texts)]}

    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in self.asked]

    def settings(self) -> list[forms.BoundField]:
        names = [*PLAIN_OPTIONS, *(f"value_{field.name}" for field in self.of_created)]
        return [self[name] for name in names if name in self.fields]

    def options(self, *, dry_run: bool) -> Options:
        given = self.cleaned_data
        settable = [*self.kind.fields, *(self.of_created if given.get("create_missing") else [])]
        values = {field.name: text for field in settable if (text := given[f"value_{field.name}"])}
        mapping = dict(self.before.mapping) | {
            name.removeprefix("column_"): given[name]
            for name in self.changed_data
            if name.startswith("column_")
        }
        if {"has_header", "sheet", "encoding"} & set(self.changed_data):  # the columns will be others
            mapping = {}
        options = Options(
            {name: column for name, column in mapping.items() if name not in values},
            values,
            self.before.meanings,
            self.before.answers,
            dry_run=dry_run,
            **{name: given[name] for name in PLAIN_OPTIONS if name in given},
        )
        for name, question in self.asked.items():
            if given[name]:
                options = question.answered(options, "" if given[name] == NONE else given[name])
        return options


def _answer_field(question: Question) -> forms.Field:
    shown: dict[str, Any] = {"label": question.cause, "required": False, "initial": question.answer}
    if question.option == "overwrite":
        return forms.BooleanField(**shown, help_text="Tick this to overwrite them.")
    if not question.choices:
        return forms.CharField(**shown)
    choices = [
        (answer or NONE, capfirst(_worded(answer, meaning))) for answer, meaning in question.choices.items()
    ]
    if question.answer and question.answer not in question.choices:
        choices.append((question.answer, question.answer))
    # A file may have twenty unknown words, and a list of each one's choices would fill the page.
    if question.option == "value" or len(choices) > 4:
        return forms.ChoiceField(**shown, choices=[("", "Choose…"), *choices])
    return forms.ChoiceField(**shown, choices=choices, widget=forms.RadioSelect)


def _worded(answer: str, meaning: str) -> str:
    plain = answer.replace("_", " ")
    return ": ".join(filter(None, [plain, meaning if meaning.lower() != plain.lower() else ""]))


def _choices(names: list[str]) -> list[tuple[str, str]]:
    return [("", "Choose…"), *((name, name.capitalize()) for name in names)]
