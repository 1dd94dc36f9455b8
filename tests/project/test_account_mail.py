import pytest

from tests.factories import make_user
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
