"""Keys, their scopes and their rate limits."""

import time
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from waypost.accounts.roles import Role
from waypost.api.models import ApiKey
from waypost.core.limits import client_address, within_limit
from waypost.core.tokens import hash_of

REQUESTS_A_MINUTE = 1200
STRANGERS_REQUESTS_A_MINUTE = 120


class KeyAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, secret: str) -> tuple[Any, ApiKey]:
        """The key acts in its maker's name, and stops when they are no longer an owner who may sign in."""
        valid = ApiKey.objects.filter(
            digest=hash_of(secret), revoked_at=None, created_by__is_active=True, created_by__role=Role.OWNER
        )
        if key := valid.select_related("created_by").first():
            key.created_by.key_scopes = key.scopes
            return key.created_by, key
        raise AuthenticationFailed("This key is unknown or has been revoked.")


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def require_scope(key: Any, scope: str) -> None:
    if scope not in key.scopes:
        raise PermissionDenied(f"This key lacks the scope {scope}.")


class HasScope(BasePermission):
    """A view names its `area`. One that `is_public` may be read without a key."""

    def has_permission(self, request: Request, view: Any) -> bool:
        reading = request.method in SAFE_METHODS
        if reading and view.is_public:
            return True
        if request.auth is None:
            return False
        require_scope(request.auth, f"{view.area}:{'read' if reading else 'write'}")
        return True


class RateLimit(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(request.auth, ApiKey):
            return within_limit(f"api:{request.auth.pk}", REQUESTS_A_MINUTE, 60)
        return within_limit(f"api:{client_address(request)}", STRANGERS_REQUESTS_A_MINUTE, 60)

    def wait(self) -> float:
        return 60 - time.time() % 60
