"""How a person comes to act for an advertiser: by founding it, or by invitation. Never by its name."""

from datetime import timedelta

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from ooh_market.advertisers.models import Advertiser, Invitation, Membership
from waypost.accounts.models import User
from waypost.core import mail
from waypost.core.tokens import hash_of, new_token
from waypost.errors import Conflict, Refusal

INVITATION_DAYS = 7


@transaction.atomic
def sign_up(user: User, advertiser: Advertiser) -> None:
    """Save a new advertiser, awaiting approval, with this user as its first."""
    _check_unattached(user)
    advertiser.status, advertiser.signed_up = Advertiser.Status.PENDING, True
    advertiser.save()
    Membership.objects.create(user=user, advertiser=advertiser)
    mail.send_to_operator("ooh_market/advertisers/mail/signed_up.txt", advertiser=advertiser, user=user)


@transaction.atomic
def invite(advertiser: Advertiser, email: str) -> None:
    """Mail a link that works once. It replaces any earlier one to that address."""
    email = email.strip().lower()
    if not advertiser.is_approved:
        raise Refusal(f"{advertiser} can have more users once it is approved.")
    if advertiser.memberships.filter(user__email__iexact=email).exists():
        raise Conflict(f"{email} is a user of {advertiser} already.")
    token = new_token()
    terms = {"token_hash": hash_of(token), "expires_at": timezone.now() + timedelta(days=INVITATION_DAYS)}
    Invitation.objects.update_or_create(advertiser=advertiser, email=email, defaults=terms)
    link = mail.absolute_url(reverse("portal:invitation", args=[token]))
    mail.send(
        [email],
        "ooh_market/advertisers/mail/invited.txt",
        good_for=timedelta(days=INVITATION_DAYS),
        advertiser=advertiser,
        link=link,
        days=INVITATION_DAYS,
    )


def accounts_at(email: str) -> QuerySet[User]:
    """Those that sign in with it, or have confirmed it as a further address."""
    confirmed = EmailAddress.objects.filter(email__iexact=email, verified=True)
    return User.objects.filter(Q(email__iexact=email) | Q(pk__in=confirmed.values("user")))


def open_invitations(token: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(token_hash=hash_of(token), expires_at__gt=timezone.now())


@transaction.atomic
def accept_as(user: User, invitation: Invitation) -> None:
    if user not in accounts_at(invitation.email):
        raise Refusal(f"This invitation is for {invitation.email}. Sign out, and open the link again.")
    _check_unattached(user)
    _use_up(invitation)
    _join(user, invitation)


@transaction.atomic
def accept_with_new_account(invitation: Invitation, password: str) -> User:
    _use_up(invitation)
    if accounts_at(invitation.email).exists():
        raise Conflict(f"{invitation.email} has an account. Sign in, and open the link again.")
    user = User.objects.create_user(invitation.email, password)
    _join(user, invitation)
    return user


def removable_by(user: User) -> QuerySet[Membership]:
    """Those who joined later, so that nobody shuts out the founder, or whoever invited them."""
    return Membership.objects.filter(advertiser=user.membership.advertiser_id, pk__gt=user.membership.pk)


def remove_colleague(colleague: Membership, *, by: User) -> None:
    if colleague not in removable_by(by):
        raise Refusal("You can remove only colleagues who joined after you. Ask us to remove anyone else.")
    colleague.delete()


def _use_up(invitation: Invitation) -> None:
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise Conflict("This invitation has been used.")


def _join(user: User, invitation: Invitation) -> None:
    # The link went to that address, so opening it confirms the address.
    confirmed = {"verified": True, "primary": user.email.lower() == invitation.email}
    EmailAddress.objects.update_or_create(user=user, email=invitation.email, defaults=confirmed)
    Membership.objects.create(user=user, advertiser=invitation.advertiser)


def _check_unattached(user: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if user.is_staff:
        raise Refusal("Staff act for clients in the console. Use another address for the portal.")
    if Membership.objects.filter(user=user).exists():
        raise Conflict("You act for an advertiser already. Ask us to merge the two, or use another address.")
