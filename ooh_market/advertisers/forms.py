from typing import Any

from allauth.account.forms import SignupForm
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.db.models import Avg
from django.http import HttpRequest

from billboards.inventory.models import Face
from ooh_market.advertisers import joining
from ooh_market.advertisers.models import Advertiser
from waypost.accounts.models import User


class BusinessForm(forms.Form):
    business = forms.CharField(label="Business name", max_length=200)
    industry = forms.CharField(
        label="Line of business",
        max_length=100,
        required=False,
        widget=forms.TextInput({"list": "industries"}),
    )
    area = forms.ChoiceField(
        label="Where your customers are",
        required=False,
        help_text="We suggest faces from this and your trade.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        faces = Face.objects.mapped().filter(is_for_sale=True).exclude(area="").order_by("area")
        centres = faces.values_list("area").annotate(Avg("latitude"), Avg("longitude"))
        self.centres = {area: (latitude, longitude) for area, latitude, longitude in centres}
        self.fields["area"].choices = [("", "Anywhere"), *((area, area) for area in self.centres)]  # type: ignore[attr-defined]
        known = Advertiser.objects.filter(status=Advertiser.Status.APPROVED).exclude(industry="")
        self.industries = list(known.order_by("industry").values_list("industry", flat=True).distinct()[:200])

    def advertiser(self) -> Advertiser:
        data = self.cleaned_data
        latitude, longitude = self.centres.get(data["area"], (None, None))
        spelling = {industry.casefold(): industry for industry in self.industries}
        industry = spelling.get(data["industry"].casefold(), data["industry"])
        return Advertiser(name=data["business"], industry=industry, latitude=latitude, longitude=longitude)


class AdvertiserSignupForm(BusinessForm, SignupForm):
    field_order = ["business", "industry", "area", "email", "password1"]

    @transaction.atomic
    def save(self, request: HttpRequest) -> User:
        user = super().save(request)
        joining.sign_up(user, self.advertiser())
        return user


class AddressForm(forms.ModelForm):
    class Meta:
        model = Advertiser
        fields = ["postal_address"]

    postal_address = forms.CharField(
        max_length=500,
        help_text="Printed on your proposals and invoices.",
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )


class InviteForm(forms.Form):
    email = forms.EmailField(label="Email address", max_length=254)


class PasswordForm(forms.Form):
    password = forms.CharField(
        label="Choose a password",
        strip=False,
        max_length=200,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
