from typing import Any

from allauth.account.forms import ResetPasswordForm
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest

from waypost.accounts.models import User
from waypost.accounts.roles import Role
from waypost.core.console import Entry, Menu, RecordAdmin, asks_first


class UserForm(forms.ModelForm[User]):
    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if User.objects.filter(email__iexact=email).exists():
            raise forms.ValidationError("Someone has this address already. Find them under People instead.")
        return email

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        stays_owner = data.get("role") == Role.OWNER and data.get("is_active")
        other_owners = User.objects.filter(role=Role.OWNER, is_active=True).exclude(pk=self.instance.pk)
        if not (stays_owner or other_owners.exists()):
            raise forms.ValidationError("Someone must stay an owner. Make another owner first.")
        if data.get("role") and self.instance.pk and not self.instance.role and not self._is_confirmed():
            # Anyone can open an account under a colleague's address.
            raise forms.ValidationError(
                "Nobody has confirmed that this address is theirs. "
                "Ask them to open the link that was mailed to it, or to ask for another at /accounts/email/."
            )
        return super().clean() or data

    def _is_confirmed(self) -> bool:
        user = self.instance
        return EmailAddress.objects.filter(user=user, email__iexact=user.email, verified=True).exists()


@admin.register(User)
class UserAdmin(RecordAdmin):
    menu = Menu(Entry.SETTINGS, 20, "People")
    form = UserForm
    fields = ["email", "name", "role", "is_active"]
    list_display = ["email", "name", "role", "has_second_factor", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["email", "name"]
    actions = ["mail_password_link", "remove_second_factor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        factors = Authenticator.objects.filter(user=OuterRef("pk"))
        return super().get_queryset(request).annotate(second_factor=Exists(factors))

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["email"] if obj else []  # its user changes it, and confirms the new one

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False  # the history of changes names them; "may sign in" shuts them out

    def save_model(self, request: HttpRequest, obj: User, form: UserForm, change: bool) -> None:
        if not change:
            obj.set_unusable_password()
        obj.save()
        if not change:
            self.mail_password_link(request, User.objects.filter(pk=obj.pk))

    @admin.display(boolean=True, description="Second factor")
    def has_second_factor(self, user: Any) -> bool:
        return user.second_factor

    @admin.action(description="Mail a link to choose a password", permissions=["change"])
    def mail_password_link(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            form = ResetPasswordForm({"email": user.email})
            if form.is_valid():
                form.save(request)
        self.message_user(request, "A link to choose a password is in the outbox, under Mail.")

    @admin.action(description="Remove the second factor (a lost device)", permissions=["change"])
    @asks_first("Their password alone will sign them in, until they add a new device.")
    def remove_second_factor(self, request: HttpRequest, users: QuerySet[User]) -> None:
        Authenticator.objects.filter(user__in=users).delete()
        self.message_user(request, "They can sign in with their password, and add a new device.")
