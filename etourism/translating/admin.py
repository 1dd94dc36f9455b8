"""The Translations tab: each text beside a box for its translation."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from etourism.catalogue.languages import language_choices, other_languages, possible_languages
from etourism.catalogue.models import Trip
from etourism.glossary.models import OWN_PARTS, Part, Translation, plain
from etourism.translating import texts
from etourism.translating.texts import State, Text
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.searching import search
from waypost.errors import Refusal

TRIPS_A_PAGE, PHRASES_A_PAGE = 10, 30


class Choices(forms.Form):
    language = forms.ChoiceField(required=False)
    state = forms.ChoiceField(label="Show", required=False, choices=[("", "All"), *State.choices])
    q = forms.CharField(label="Search", required=False, max_length=100)
    phrases = forms.BooleanField(required=False, widget=forms.HiddenInput)
    trip = forms.IntegerField(required=False, min_value=1, max_value=2**31)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)
        self.fields["language"].choices = language_choices(possible_languages())  # type: ignore[attr-defined]
        self.is_valid()


class Row(forms.Form):
    """It carries the original that was on the page, in case the trip changes before it is sent."""

    part = forms.TypedChoiceField(choices=Part.choices, coerce=Part)
    trip = forms.ModelChoiceField(Trip.objects.all(), required=False)
    original = forms.CharField()
    before = forms.CharField(required=False)
    words = forms.CharField(required=False)
    is_right = forms.BooleanField(required=False)

    def save(self, language: str) -> bool:
        """Only what was changed or ticked, so that two people can work on one page."""
        if not self.is_valid() or (self.cleaned_data["part"] in OWN_PARTS) != bool(self.cleaned_data["trip"]):
            raise Refusal("One text could not be saved. Its trip may have been deleted meanwhile.")
        fields = self.cleaned_data
        if is_changed := fields["is_right"] or fields["words"] != fields["before"]:
            texts.translate(
                Text(fields["part"], fields["original"], fields["trip"]), language, fields["words"]
            )
        return is_changed


@page(
    "trips/translations/", permission="etourism.view_translation", menu=Menu(Entry.TRIPS, 50, "Translations")
)
def translations(request: HttpRequest) -> HttpResponse:
    choices, turned_on = Choices(request), other_languages()
    state = choices.cleaned_data.get("state", "")
    language = choices.cleaned_data.get("language") or _first_with(state, turned_on)
    if not language:
        return render_page(request, "etourism/console/translations.html", "Translations")
    if request.method == "POST":
        _save(request, language)
        return redirect(request.get_full_path())
    names = dict(language_choices(sorted({language, *turned_on})))
    return render_page(
        request,
        "etourism/console/translations.html",
        "Translations",
        choices=choices,
        language=language,
        language_name=names[language],
        is_on=language in turned_on,
        progress=[(code, name, _progress(code)) for code, name in names.items()],
        states=State.choices,
        **_worksheet(language, choices.cleaned_data, request.GET.get("page")),
    )


def _first_with(state: str, languages: list[str]) -> str:
    """Today's link names no language."""
    stale = Translation.objects.filter(is_out_of_date=True, language__in=languages)
    found = stale.values_list("language", flat=True).first() if state == State.OUT_OF_DATE else None
    return found or next(iter(languages), "")


def _progress(language: str) -> list[tuple[State, int, int]]:
    own, shared = texts.count_own_texts(language), Counter(text.state for text in texts.phrases(language))
    return [(state, own[state], shared[state]) for state in State]


def _worksheet(language: str, chosen: dict[str, Any], number: str | None) -> dict[str, Any]:
    state, wanted = chosen.get("state", ""), chosen.get("q", "")
    if chosen.get("phrases"):
        found = [
            text
            for text in texts.phrases(language)
            if state in ("", text.state) and plain(wanted) in plain(text.original)
        ]
        phrases = Paginator(found, PHRASES_A_PAGE).get_page(number)
        return {"page": phrases, "texts": list(phrases)}
    trips = search(texts.trips_with(state, language), ["code", "name"], wanted).order_by("name", "pk")
    shown = Paginator(
        trips.filter(pk=chosen["trip"]) if chosen.get("trip") else trips, TRIPS_A_PAGE
    ).get_page(number)
    return {
        "page": shown,
        "texts": [text for text in texts.texts_of(shown, language) if state in ("", text.state)],
    }


@transaction.atomic
def _save(request: HttpRequest, language: str) -> None:
    saved = 0
    for prefix in request.POST.getlist("row"):
        try:
            saved += Row(request.POST, prefix=prefix).save(language)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    messages.success(request, f"Translations saved: {saved}.")
