"""What every resource shares."""

from contextlib import ExitStack
from typing import Any

from auditlog.context import set_actor
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from waypost.core.forms import EARLIEST_DAY, LATEST_DAY
from waypost.project.api.idempotency import idempotent
from waypost.project.api.paging import LogPaging, Paging

Input = serializers.Serializer[Any]


class DayField(serializers.DateField):
    default_validators = [MinValueValidator(EARLIEST_DAY), MaxValueValidator(LATEST_DAY)]


class CodeField(serializers.SlugRelatedField[Any]):
    """A face, creative or trip, by its code in any letter case."""

    def __init__(self, queryset: QuerySet[Any] | None = None, **options: Any) -> None:
        super().__init__("code", queryset=queryset, read_only=queryset is None, **options)

    def to_internal_value(self, data: Any) -> Any:
        code = serializers.CharField(max_length=100).run_validation(data)
        records: Any = self.get_queryset()
        return records.filter(code__iexact=code).first() or self.fail(
            "does_not_exist", slug_name="code", value=code
        )


class DaysSerializer(Input):
    first = DayField()
    last = DayField(help_text="Included. At most a year after the first.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if not 0 <= (values["last"] - values["first"]).days <= 366:
            raise serializers.ValidationError({"last": "It must be on the first day or within a year of it."})
        return values


class Resource(viewsets.GenericViewSet[Any]):
    area: str
    """The scope that it needs, without `:read` or `:write`."""
    is_public = False
    lookup_value_regex = "[0-9]{1,18}"
    pagination_class: Any = Paging

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        with ExitStack() as self._audit:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.auth and request.method != "GET":
            self._audit.enter_context(set_actor(request.user))

    @property
    def user(self) -> Any:
        return self.request.user

    def body(self, serializer: type[Input]) -> dict[str, Any]:
        return _valid(serializer(data=self.request.data))

    def query(self, serializer: type[Input]) -> dict[str, Any]:
        return _valid(serializer(data=self.request.query_params.dict()))

    def answer(self, record: Any, status: int = 200) -> Response:
        """The record as it is now stored."""
        return Response(self.get_serializer(self.get_queryset().get(pk=record.pk)).data, status)


class Records(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    pass


class Log(mixins.ListModelMixin, Resource):
    """A list that grows to millions of rows, in the order that they were stored."""

    pagination_class = LogPaging


def step(body: type[Input] | None = None) -> Any:
    """Declare `method(self, record, **fields)` as an idempotent POST on a record, which answers with it."""

    def declare(method: Any) -> Any:
        def handler(self: Resource, request: Request, pk: str) -> Response:
            record = self.get_object()
            return self.answer(method(self, record, **(self.body(body) if body else {})) or record)

        handler.__name__, handler.__doc__ = method.__name__, method.__doc__
        return extend_schema(request=body)(
            action(["post"], detail=True, filter_backends=[])(idempotent(handler))
        )

    return declare


def _valid(serializer: Input) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
