import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret

from ooh_market.advertisers.models import Membership
from tests.factories import PASSWORD, make_advertiser, make_user
from tests.ooh_market.shopping import link_mailed_to
from waypost.accounts.models import User
from waypost.core.models import Installation, Mail


@pytest.fixture(autouse=True)
def _outbox(settings):
    settings.EMAIL_BACKEND = "waypost.core.mail.OutboxBackend"  # the test runner puts its own in


def test_a_new_colleague_is_invited_in_the_name_of_the_business(owner_client):
    Installation(legal_name="Bay & Bridge").save()
    owner_client.post(
        "/admin/accounts/user/add/", {"email": "a@example.com", "role": "sales", "is_active": 1}
    )
    mail = Mail.objects.get()
    assert mail.subject == "Your account at Bay & Bridge"
    assert mail.body.startswith("An account has been made for you, with the role Sales.")
    assert "/accounts/password/reset/key/" in mail.body
    assert mail.body.endswith("Bay & Bridge")


def test_a_forgotten_password_is_not_called_a_new_account(db, client):
    client.post("/accounts/password/reset/", {"email": make_user().email})
    assert Mail.objects.get().subject == "Choose a new password for Waypost"


def test_an_invited_colleague_lands_in_the_admin_and_may_add_a_second_factor(client, owner_client):
    owner_client.post(
        "/admin/accounts/user/add/", {"email": "a@example.com", "role": "sales", "is_active": 1}
    )
    assert "sign in at http://testserver/admin/" in Mail.objects.get().body
    form = client.get(link_mailed_to("a@example.com")).url
    page = client.post(form, {"password1": PASSWORD, "password2": PASSWORD}, follow=True)
    assert page.request["PATH_INFO"] == "/admin/"
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    assert client.get("/accounts/2fa/totp/activate/").status_code == 200


def test_a_password_link_does_not_get_round_the_second_factor(db, client):
    user = make_user(role="owner")
    TOTP.activate(user, generate_totp_secret())
    client.post("/accounts/password/reset/", {"email": user.email})
    form = client.get(link_mailed_to(user.email)).url
    assert (
        client.post(form, {"password1": PASSWORD, "password2": PASSWORD}).url == "/accounts/2fa/authenticate/"
    )
    assert client.get("/admin/").status_code == 302


def test_mail_goes_to_the_address_that_was_confirmed_and_never_to_the_mistyped_one(db, client):
    advertiser = make_advertiser()
    client.post("/accounts/signup/", {"email": "ann@exmaple.com", "password1": PASSWORD})
    user = User.objects.get()
    Membership.objects.create(user=user, advertiser=advertiser)
    assert advertiser.email_addresses() == []
    client.post("/accounts/email/", {"email": "ann@example.com", "action_add": ""})
    client.post(link_mailed_to("ann@example.com"))
    assert advertiser.email_addresses() == ["ann@example.com"]
    assert list(user.emailaddress_set.values_list("email", "user__email")) == [("ann@example.com",) * 2]
