from typing import Any

from django.apps import apps
from django.db.models import ImageField
from django.http import Http404, HttpRequest

from waypost.core.console import page
from waypost.core.serving import media_response


@page("pictures/<path:name>", permission="jobs.view_job")
def stored_picture(request: HttpRequest, name: str) -> Any:
    """`MEDIA_URL`. It gives only a file that some record has as its picture, to those who may see that."""
    for model in apps.get_models():
        meta = model._meta
        for field in (each for each in meta.fields if isinstance(each, ImageField)):
            record = "\0" not in name and model._base_manager.filter(**{field.name: name}).first()
            if record and request.user.has_perm(f"{meta.app_label}.view_{meta.model_name}"):
                return media_response(request, getattr(record, field.name))
    raise Http404
