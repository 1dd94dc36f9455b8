"""The first account, made through a link that works only while the installation has no owner."""

from typing import Any

from allauth.account.models import EmailAddress
from django import forms
from django.contrib.auth import login, password_validation
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from waypost.accounts.models import User
from waypost.accounts.roles import Role


class OwnerForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=200, required=False)
    email = forms.EmailField(max_length=254)
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text="At least 8 characters.",
    )

    def clean_email(self) -> Any:
        if User.objects.filter(email__iexact=self.cleaned_data["email"]).exists():
            raise forms.ValidationError("There is already an account with this address.")
        return self.cleaned_data["email"]


def is_pending() -> bool:
    return not User.objects.filter(role=Role.OWNER).exists()


def path() -> str:
    # Not through reverse(), which would load every page of the site into the worker.
    return f"/setup/{_token()}/"


def _token() -> str:
    return salted_hmac("first run", "", algorithm="sha256").hexdigest()[:40]


@transaction.atomic
def create_owner(request: HttpRequest, token: str) -> HttpResponse:
    if not (constant_time_compare(token, _token()) and is_pending()):
        raise Http404
    form = OwnerForm(request.POST or None)
    if not form.is_valid():
        return render(request, "console/first_run.html", {"form": form})
    owner = User.objects.create_superuser(**form.cleaned_data)
    EmailAddress.objects.create(user=owner, email=owner.email, verified=True, primary=True)
    login(request, owner)
    return redirect(reverse("admin:installation_settings"))
