from tests.api.conftest import api, client_with  # noqa: F401
