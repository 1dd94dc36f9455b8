import re
from typing import Any

from django import forms
from unfold import widgets

from billboards.inventory.venues import venue_names
from ooh_market.programmatic.hosts import read_hosts
from ooh_market.programmatic.models import AuctionPolicy, BidFloor, Buyer
from ooh_market.programmatic.openrtb import domain_of


class LinesField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = widgets.UnfoldAdminTextareaWidget({"rows": 3})
        super().__init__(required=False, max_length=20_000, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value


class BuyerForm(forms.ModelForm[Buyer]):
    allowed_hosts = LinesField(
        help_text="Where its creatives and notices may be, besides the host above: cdn.example.com, or "
        "*.example.com for all under it. One on each line. No other host is ever called."
    )
    secret = forms.CharField(
        label="Authorization header",
        required=False,
        max_length=500,
        widget=widgets.UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text="If it asks for one, such as “Bearer 3f9c…”. It is never shown again. Empty keeps the "
        "stored one, unless you change the address.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.secret and "secret" in self.fields:
            self.fields["secret"].widget.attrs["placeholder"] = "One is stored"

    def clean_allowed_hosts(self) -> list[str]:
        return read_hosts(self.cleaned_data["allowed_hosts"])

    def clean_secret(self) -> str:
        # Or whoever may change the address could have it sent to a server of their own.
        return self.cleaned_data["secret"] or (
            "" if "endpoint" in self.changed_data else self.instance.secret
        )


class FloorForm(forms.ModelForm[BidFloor]):
    venue_type = forms.TypedChoiceField(
        choices=lambda: [("", "Every type"), *venue_names().items()],
        coerce=int,
        empty_value=None,
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="It takes in the types under it.",
    )


class PolicyForm(forms.ModelForm[AuctionPolicy]):
    blocked_domains = LinesField(
        label="Blocked advertisers",
        help_text="Their domains, one on each line, such as example.com. Bids for them are refused.",
    )

    def clean_blocked_domains(self) -> list[str]:
        words = re.split(r"[\s,;]+", self.cleaned_data["blocked_domains"])
        return list(dict.fromkeys(filter(None, map(domain_of, words))))
