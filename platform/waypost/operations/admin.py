"""The installation's settings, which are also its set-up."""

from functools import cache, partial
from operator import itemgetter
from typing import Any
from zoneinfo import available_timezones

from babel import Locale
from babel.localedata import locale_identifiers
from babel.numbers import get_currency_name, get_territory_currencies
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.forms.utils import flatatt
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminFileFieldWidget

from ooh_market.contracts.go_live import made_billable, set_go_live
from ooh_market.contracts.models import Contract
from waypost.core import mail
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.jobs.queue import enqueue

GROUPS = {
    "Your business": ["legal_name", "postal_address", "tax_number", "logo", "has_media", "has_trips"],
    "Place and money": ["timezone", "locale", "currency", "tax_percent"],
    "Address and mail": [
        "public_address",
        "contact_email",
        "smtp_host",
        "smtp_port",
        "smtp_user",
        "smtp_password",
    ],
    "Selling and billing": ["rate_period", "hold_days", "payment_days", "go_live"],
}


@cache
def _zones() -> list[tuple[str, str]]:
    return [("", "Choose…"), *((name, name) for name in sorted(available_timezones()))]


@cache
def _locales() -> dict[str, str]:
    locales = (Locale.parse(code) for code in locale_identifiers())
    names = {str(each): str(each.get_display_name("en")) for each in locales if each.territory}
    return dict(sorted(names.items(), key=itemgetter(1)))


@cache
def _currencies() -> dict[str, str]:
    """Those that are legal tender somewhere."""
    codes = {
        code for territory in Locale("en").territories for code in get_territory_currencies(str(territory))
    }
    return {code: f"{code}, {get_currency_name(code, locale='en')}" for code in sorted(codes)}


class LongSelect(forms.Select):
    """Django renders a template for each option, which is slow for every zone and locale."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices: Any = self.choices
        options = ((key, " selected" if key == (value or "") else "", label) for key, label in choices)
        return format_html(
            '<select name="{}"{}>{}</select>',
            name,
            flatatt(self.build_attrs(self.attrs, attrs)),
            format_html_join("", '<option value="{}"{}>{}</option>', options),
        )


class SettingsForm(forms.ModelForm[Installation]):
    timezone = forms.ChoiceField(label="Time zone", choices=_zones, widget=LongSelect)

    class Meta:
        model = Installation
        fields = [name for names in GROUPS.values() for name in names]
        field_classes = {
            "public_address": partial(forms.URLField, assume_scheme="https"),
            "go_live": DayField,
        }
        widgets = {
            "postal_address": forms.Textarea({"rows": 3}),
            "smtp_password": forms.PasswordInput({"autocomplete": "new-password"}),
            "logo": UnfoldAdminFileFieldWidget,
        }
        help_texts = {
            "smtp_password": "Leave it empty to keep the one that is stored.",
            "smtp_port": "TLS is required, except to this machine, "
            "or to a relay on your own network that takes no password.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, usual in (("locale", _locales()), ("currency", _currencies())):
            stored = getattr(self.instance, name)
            choices = usual if stored in usual else {stored: stored} | usual
            self.fields[name].widget = LongSelect(choices=choices.items())

    def clean_smtp_password(self) -> str:
        return self.cleaned_data["smtp_password"] or self.instance.smtp_password

    def clean_currency(self) -> str:
        currency = self.cleaned_data["currency"].upper()
        is_set_up = self.instance.pk is not None
        if (
            is_set_up
            and currency != self.instance.currency
            and Contract.objects.filter(lines__price__gt=0).exists()
        ):
            raise forms.ValidationError(
                f"Contracts are priced in {self.instance.currency}, so it cannot change."
            )
        return currency

    def clean(self) -> Any:
        if not (self.cleaned_data["has_media"] or self.cleaned_data["has_trips"]):
            self.add_error("has_trips", "Choose media, trips or both.")
        if self.cleaned_data.get("smtp_host") and not self.cleaned_data.get("contact_email"):
            self.add_error("contact_email", "Mail needs an address to come from.")
        return self.cleaned_data


@page("settings/", permission="core.change_installation", menu=Menu(Entry.SETTINGS, 10, "Settings"))
def installation_settings(request: HttpRequest) -> HttpResponse:
    stored = Installation.objects.first()
    go_live = stored.go_live if stored else None
    form = SettingsForm(request.POST or None, request.FILES or None, instance=stored)
    if form.is_valid():
        wanted = form.cleaned_data["go_live"]
        if wanted != go_live and made_billable(wanted).exists():
            form.instance.go_live = go_live
            form.save()
            messages.info(request, "The settings are saved, all but the go-live date.")
            return redirect(f"{reverse('admin:confirm_go_live')}?day={wanted or ''}")
        form.save()
        messages.success(request, "The settings are saved.")
        if "test_mail" not in request.POST:
            return redirect("admin:index")
        mail.send([request.user.get_username()], "console/mail/test.txt")
        enqueue("deliver_mail", at_once=True)
        messages.info(request, "A test message is on its way to you. This list shows whether it was sent.")
        return redirect("admin:core_mail_changelist")
    groups = {title: [form[name] for name in names] for title, names in GROUPS.items()}
    title = "Settings" if stored else "Set up Waypost"
    return render_page(request, "operations/settings.html", title, form=form, groups=groups)


class GoLiveForm(forms.Form):
    day = DayField(required=False)


@page("settings/go-live/", permission="core.change_installation")
def confirm_go_live(request: HttpRequest) -> HttpResponse:
    if not (form := GoLiveForm(request.GET)).is_valid():
        return redirect("admin:installation_settings")
    day = form.cleaned_data["day"]
    lines = made_billable(day).select_related("face", "contract__advertiser")
    listed = Paginator(lines, 50).get_page(request.GET.get("page"))
    if "confirmed" in request.POST:
        if request.POST.get("seen") == str(listed.paginator.count):
            set_go_live(day)
            messages.success(request, "The go-live date is saved.")
            return redirect("admin:index")
        messages.warning(request, "The list has changed meanwhile. Check it again.")
    return render_page(request, "operations/go_live.html", "Bill these lines?", day=day, page=listed)
