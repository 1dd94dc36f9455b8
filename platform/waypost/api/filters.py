"""A list is never wider than its caller thinks: a filter is either applied or refused."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from rest_framework import serializers


class FilterSet(filters.FilterSet):
    @classmethod
    def get_filters(cls) -> Any:
        """Text that is matched in any letter case is asked for by its plain name too."""
        declared = super().get_filters()
        plain = {name.removesuffix("__iexact"): each for name, each in declared.items()}
        return declared | plain


class FilterBackend(filters.DjangoFilterBackend):
    filterset_base = FilterSet

    def get_filterset(self, request: Any, queryset: Any, view: Any) -> Any:
        """The library would skip a value that is blank or neither true nor false, and all but the last."""
        filter_set = super().get_filterset(request, queryset, view)
        if filter_set and filter_set.is_valid():
            for name, values in request.query_params.lists():
                read = filter_set.form.cleaned_data.get(name, [])
                if name in filter_set.filters and read in (None, ""):
                    raise serializers.ValidationError({name: ["Give it a valid value, or leave it out."]})
                if len(values) > 1 and not isinstance(read, list | QuerySet):
                    raise serializers.ValidationError({name: ["Give it only once."]})
        return filter_set


def refuse_unknown_parameters(view: Any, query: Any) -> None:
    given = set(view.request.query_params) - {"format"}
    if given and (unknown := given - (known := _parameters_of(view, query))):
        choices = f"It takes {', '.join(sorted(known))}." if known else "It takes none."
        raise serializers.ValidationError(
            {name[:100]: [f"This address has no such parameter. {choices}"] for name in sorted(unknown)}
        )


def _parameters_of(view: Any, query: Any) -> set[str]:
    names = set(query().fields) if query else set()
    if view.action == "list":
        if view.paginator:
            names |= {each["name"] for each in view.paginator.get_schema_operation_parameters(view)}
        if filter_set := FilterBackend().get_filterset_class(view, view.queryset):
            names |= set(filter_set.base_filters)
    return names
