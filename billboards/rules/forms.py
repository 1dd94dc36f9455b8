"""The words that rules can match, as choices. A word typed freely could be saved and never match."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from billboards.audience.models import Condition
from billboards.creatives.models import Creative
from billboards.inventory.venues import venue_names
from billboards.occupancy.models import Flight
from billboards.rules.models import category_key
from waypost.core.admin_fields import hour_select
from waypost.learning.audience.weather import WEATHER_WORDS

CATEGORY_SOURCES: list[Callable[[], Iterable[str]]] = [
    lambda: Flight.objects.values_list("category", flat=True).distinct(),
    lambda: Creative.objects.values_list("category", flat=True).distinct(),
]
"""Whoever sells flights adds the industries of those who have yet to book."""


def known_categories() -> dict[str, str]:
    """By `category_key`."""
    return _by_key(name for source in CATEGORY_SOURCES for name in source())


class RuleForm(forms.ModelForm):
    def offer(self, name: str, words: dict[str, str], empty: str) -> None:
        """What the rule has stays on offer, so that its other fields can be changed."""
        if name not in self.fields:  # the user may only look
            return
        if stored := getattr(self.instance, name):
            words = words | {category_key(stored): stored}
        self.fields[name] = forms.ChoiceField(
            choices=[("", empty), *((word, word[0].upper() + word[1:]) for _, word in sorted(words.items()))],
            required=False,
            widget=UnfoldAdminSelectWidget,
            help_text=self.fields[name].help_text,
        )


class CategoryRuleForm(RuleForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.categories = known_categories()
        self.offer("category", self.categories, "Choose a category")

    def clean(self) -> None:
        super().clean()
        if not (self.errors or self.cleaned_data.get("category")):
            self.add_error("category", "Choose a category.")


class BanForm(CategoryRuleForm):
    new_category = forms.CharField(
        label="Or a category that no advertiser has yet",
        max_length=100,
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text="The ban applies once an advertiser's industry has this very name.",
    )
    venue_type = forms.TypedChoiceField(
        choices=lambda: [("", "All"), *venue_names().items()],
        coerce=int,
        empty_value=None,
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text="It takes in the types under it.",
    )

    class Meta:
        widgets = {"from_hour": hour_select(), "until_hour": hour_select()}

    def clean_new_category(self) -> str:
        key = category_key(name := self.cleaned_data["new_category"])
        if key not in self.categories and (near := get_close_matches(key, self.categories, 1, 0.9)):
            raise forms.ValidationError(f"No ad is in “{name}”. Choose “{self.categories[near[0]]}” above.")
        return name

    def clean(self) -> None:
        if name := self.cleaned_data.get("new_category"):
            if self.cleaned_data.get("category"):
                self.add_error("new_category", "Choose a category or name a new one, not both.")
            self.cleaned_data["category"] = name
        super().clean()


class TriggerForm(RuleForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        weather, events = (
            _by_key(Condition.objects.values_list(name, flat=True).distinct())
            for name in ("weather", "event")
        )
        self.offer("weather", weather | _by_key(WEATHER_WORDS), "Any")
        self.offer("event", events, "None needed")


def _by_key(words: Iterable[str]) -> dict[str, str]:
    return {category_key(word): word for word in words if word.strip()}
