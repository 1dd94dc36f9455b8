import pytest
from rest_framework.test import APIClient

from waypost.api.models import SCOPES, ApiKey


@pytest.fixture
def client_with(owner):
    def client_with(*scopes):
        secret = ApiKey(name="Tests", scopes=list(scopes), created_by=owner).issue()
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    return client_with


@pytest.fixture
def api(client_with):
    return client_with(*dict(SCOPES))
