from functools import wraps
from typing import Any

from allauth.account.decorators import secure_admin_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import path
from unfold.sites import UnfoldAdminSite


class ConsoleSite(UnfoldAdminSite):
    def get_urls(self) -> list[Any]:
        from waypost.core.console import PAGES

        pages = [
            path(page.route, self.admin_view(_requiring(page.permission, page.view)), name=page.name)
            for page in PAGES
        ]
        return pages + super().get_urls()

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from waypost.console.home import today

        return today(request)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Everyone signs in through allauth, which limits attempts and asks for the second factor."""
        return secure_admin_login(super().login)(request, extra_context)


def _requiring(permission: str, view: Any) -> Any:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        reading = request.method in ("GET", "HEAD")
        if not request.user.has_perm(permission if reading else permission.replace(".view_", ".change_")):
            raise PermissionDenied
        return view(request, **arguments)

    return guarded
