from calendar import day_abbr
from datetime import timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from billboards.inventory.models import Face
from billboards.inventory.pickers import SCREENS
from billboards.inventory.venues import venue_names
from billboards.occupancy.windows import EVERY_DAY
from ooh_market.advertisers.models import Advertiser
from ooh_market.campaigns.offers import GREATEST_GOAL, LEAST_GOAL, Brief, Offer, make_offer
from ooh_market.pricing.cpm import venue_family
from ooh_market.sales.advertiser_pages import ADVERTISERS
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField
from waypost.errors import Refusal

OF_A_BRIEF = Brief.__dataclass_fields__


def _hours(hours: range) -> list[tuple[int, str]]:
    return [(hour, f"{hour:02}:00") for hour in hours]


class BriefForm(forms.Form):
    """It is sent with GET for an offer, and again with POST to take one."""

    goal = forms.IntegerField(
        label="Impressions", required=False, min_value=LEAST_GOAL, max_value=GREATEST_GOAL
    )
    budget = MoneyFormField(label="Or a budget", required=False, min_value=Decimal("0.01"))
    first = DayField(label="First day")
    last = DayField(label="Last day")
    from_hour = forms.TypedChoiceField(label="From", choices=_hours(range(24)), coerce=int, required=False)
    until_hour = forms.TypedChoiceField(
        label="Until",
        choices=_hours(range(24, 0, -1)),
        coerce=int,
        initial=24,
        required=False,
    )
    weekdays = forms.TypedMultipleChoiceField(
        label="Days",
        choices=list(enumerate(day_abbr)),
        coerce=int,
        initial=EVERY_DAY,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    area = forms.ChoiceField(required=False)
    venue_types = forms.TypedMultipleChoiceField(
        coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    screens = forms.ModelMultipleChoiceField(
        Face.objects.screens().filter(is_for_sale=True), required=False, widget=forms.MultipleHiddenInput
    )

    def __init__(self, data: QueryDict) -> None:
        first = Installation.current().today() + timedelta(days=7)
        super().__init__(data or None, initial={"first": first, "last": first + timedelta(days=27)})
        on_sale = Face.objects.screens().filter(is_for_sale=True)
        used = on_sale.order_by().values_list("venue_type", flat=True).distinct()
        venues = {venue_family(each)[-1] for each in used if each} | set(used)
        names = {pk: name for pk, name in venue_names().items() if pk in venues}
        # A parent with a single kind of screen under it would say the same twice.
        alone = {pk for pk in names if pk not in used and sum(pk in venue_family(each) for each in used) == 1}
        self.fields["area"].choices = [("", "Everywhere"), *on_sale.area_choices()]  # type: ignore[attr-defined]
        self.fields["venue_types"].choices = [each for each in names.items() if each[0] not in alone]  # type: ignore[attr-defined]

    def brief(self) -> Brief:
        """What is left empty takes the brief's default, such as all hours."""
        values = {name: value for name, value in self.cleaned_data.items() if name in OF_A_BRIEF and value}
        values["screens"] = list(values.get("screens", ()))
        return Brief(**values)

    def offer_to(self, advertiser: Advertiser) -> Offer | None:
        """For a valid form. None if the brief is refused, and the form then says why."""
        try:
            return make_offer(advertiser, self.brief())
        except Refusal as refusal:
            self.add_error(None, str(refusal))
            return None

    def sent_for(self, brief: Brief) -> list[tuple[str, Any]]:
        """The names and values with which this form asks for that brief."""
        sent = []
        for name in self.fields:
            value = getattr(brief, name) if name in OF_A_BRIEF else self.cleaned_data[name]
            values = value if isinstance(value, list | tuple) else [] if value is None else [value]
            sent += [(name, str(getattr(each, "pk", each))) for each in values]
        return sent

    def context(self, offer: Offer | None) -> dict[str, Any]:
        if offer is None:
            return {"form": self}
        return {
            "form": self,
            "offer": offer,
            "sent": self.sent_for(offer.brief),
            "nearest": [(how, other, urlencode(self.sent_for(other.brief))) for how, other in offer.nearest],
        }


class StaffBriefForm(BriefForm):
    advertiser = forms.ModelChoiceField(Advertiser.objects.all(), widget=ADVERTISERS.one())
    screens = forms.ModelMultipleChoiceField(
        Face.objects.screens(), label="Or only these screens", required=False, widget=SCREENS.several()
    )
    cpm = MoneyFormField(
        label="Agreed CPM",
        required=False,
        min_value=Decimal("0.01"),
        help_text="Empty takes it from the rates.",
    )


class TakeForm(forms.Form):
    name = forms.CharField(required=False, max_length=200)
    price_seen = MoneyFormField()
