"""The demo's accounts. Their passwords derive from the generated secret key, so they last."""

from dataclasses import dataclass

from allauth.account.models import EmailAddress
from django.db.models import Count
from django.utils.crypto import salted_hmac

from ooh_market.advertisers.models import Advertiser, Membership
from waypost.accounts.models import User
from waypost.accounts.roles import Role


@dataclass(frozen=True)
class Login:
    who: str
    email: str

    @property
    def password(self) -> str:
        return salted_hmac("demo password", self.email, algorithm="sha256").hexdigest()[:16]


OPERATOR = Login("Operator", "operator@example.com")
AGENCY = Login("Agency", "agency@example.com")
ADVERTISERS = [
    Login("Advertiser", "advertiser@example.com"),
    Login("Second advertiser", "advertiser2@example.com"),
]


def ensure_logins() -> list[Login]:
    if not User.objects.filter(email=OPERATOR.email).exists():
        _create(OPERATOR, Role.OWNER)
        busiest = Advertiser.objects.annotate(bought=Count("contracts")).order_by("-bought", "pk")
        for login, advertiser in zip(ADVERTISERS, busiest, strict=False):
            Membership.objects.create(user=_create(login), advertiser=advertiser)
        if agency := Advertiser.objects.filter(clients__isnull=False).first():
            Membership.objects.create(user=_create(AGENCY), advertiser=agency)
    return [OPERATOR, *ADVERTISERS, AGENCY]


def _create(login: Login, role: str = "") -> User:
    user = User.objects.create_user(login.email, login.password, role=role)
    EmailAddress.objects.create(user=user, email=user.email, verified=True, primary=True)
    return user
