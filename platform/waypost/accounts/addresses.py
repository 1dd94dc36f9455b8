"""What follows once someone has shown that an address is theirs."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.account.signals import email_confirmed, password_reset
from django.dispatch import receiver

from waypost.accounts.models import User


@receiver(password_reset)
def confirm_by_password_link(user: User, **_: Any) -> None:
    """The link went to the account's only address. Unconfirmed, a colleague could add no second factor."""
    if not EmailAddress.objects.filter(user=user).exclude(email__iexact=user.email).exists():
        address, _created = EmailAddress.objects.get_or_create(
            user=user, email=user.email.lower(), defaults={"primary": True}
        )
        address.set_verified()


@receiver(email_confirmed)
def replace_mistyped_address(email_address: EmailAddress, **_: Any) -> None:
    """Whoever has the address that was never confirmed could otherwise still reset the password."""
    mistyped = EmailAddress.objects.filter(user=email_address.user, primary=True, verified=False).first()
    if mistyped and not User.objects.filter(email__iexact=email_address.email).exists():
        email_address.set_as_primary()
        mistyped.delete()
