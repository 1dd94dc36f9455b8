"""Fields for the admin's forms, where the stored value is not what a person would type."""

from typing import Any

from django import forms
from django.db import models
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from unfold import widgets

from waypost.core.forms import DayField

HOURS = [(hour, f"{hour:02}:00") for hour in range(24)]

DAY_FIELDS: Any = {
    models.DateField: {
        "form_class": DayField,
        "widget": forms.DateInput({"type": "date", "class": " ".join(widgets.INPUT_CLASSES)}, "%Y-%m-%d"),
    }
}
"""For a list's `formfield_overrides`: bounded days, in the browser's own picker."""


def hour_select() -> forms.Select:
    return widgets.UnfoldAdminSelectWidget(choices=HOURS)


class NotesInput(forms.Widget):
    """A row for each note's name and text, and two spare ones."""

    use_fieldset = True

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        def row(number: int, title: str, text: str) -> tuple[str, str]:
            named = {"aria-label": f"Name of note {number}", "placeholder": "Name, such as Landlord"}
            title_box = widgets.UnfoldAdminTextInputWidget(named)
            text_box = widgets.UnfoldAdminTextareaWidget({"aria-label": f"Note {number}", "rows": 1})
            return title_box.render(f"{name}_name", title), text_box.render(name, text)

        notes = [*(value or []), ("", ""), ("", "")]
        rows = (row(number, *note) for number, note in enumerate(notes, 1))
        return format_html('<div class="notes-input">{}</div>', format_html_join("", "{}{}", rows))

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, str]]:
        rows = zip(data.getlist(f"{name}_name"), data.getlist(name), strict=False)
        return [(title.strip(), text.replace("\r\n", "\n")) for title, text in rows if (title + text).strip()]


class NotesField(forms.Field):
    widget = NotesInput

    def prepare_value(self, value: Any) -> Any:
        return list(value.items()) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> dict[str, str]:
        notes = dict(value)
        if "" in notes or len(notes) < len(value):
            raise forms.ValidationError("Give each note a name of its own.")
        return notes
