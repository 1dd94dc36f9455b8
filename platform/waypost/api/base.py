"""What every resource shares."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from decimal import Decimal
from functools import cached_property, partial, wraps
from typing import Any, TypeVar

from auditlog.context import set_actor
from django.core.exceptions import RequestDataTooBig
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Upper
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.utils.mediatypes import media_type_matches

from waypost.api.filters import refuse_unknown_parameters
from waypost.api.idempotency import Act, once
from waypost.api.lane import in_slow_lane
from waypost.api.paging import LogPaging, Paging
from waypost.api.rows import rows_of
from waypost.core.forms import EARLIEST_DAY, LATEST_DAY
from waypost.core.money import MOST_PLACES, WHOLE_DIGITS, MoneyField, written_places
from waypost.errors import Refusal

Input = serializers.Serializer[Any]
Served = TypeVar("Served", bound="Resource")
router = SimpleRouter()
MOST_JSON_OBJECTS = 100_000  # ten for each row of the longest list
MOST_FIELDS = 1000
# Up to a brace or a colon that is outside a text. It always matches, so no byte is read twice.
_TO_NEXT_MARK = re.compile(rb'(?:[^{}:"]++|"(?:[^"\\]++|\\.?)*+"?)*+([{}:]?)', re.DOTALL)


class DayField(serializers.DateField):
    default_validators = [MinValueValidator(EARLIEST_DAY), MaxValueValidator(LATEST_DAY)]


class AmountField(serializers.DecimalField):
    """Text with two places or, in a currency such as the dinar, three."""

    def __init__(self, **options: Any) -> None:
        options.update(max_digits=WHOLE_DIGITS + MOST_PLACES, decimal_places=MOST_PLACES)
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> Decimal:
        self._follow_the_currency()
        return super().to_internal_value(data)

    def to_representation(self, value: Any) -> str:
        return f"{value:.{self._places}f}"

    def _follow_the_currency(self) -> None:
        self.decimal_places = self._places
        self.max_digits = WHOLE_DIGITS + self._places

    @cached_property
    def _places(self) -> int:
        return written_places()


serializers.ModelSerializer.serializer_field_mapping[MoneyField] = AmountField


class PercentField(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(6, 3, min_value=Decimal(0), max_value=Decimal(100), **options)


class CodeField(serializers.SlugRelatedField[Any]):
    """A face, creative or trip, by its code in any letter case."""

    def __init__(self, queryset: QuerySet[Any] | None = None, **options: Any) -> None:
        super().__init__("code", queryset=queryset, read_only=queryset is None, **options)

    def to_internal_value(self, data: Any) -> Any:
        code = serializers.CharField(max_length=100).run_validation(data)
        records: Any = self.get_queryset()
        # Unlike `iexact` on SQLite, this uses the code's index.
        named = records.alias(upper=Upper("code")).filter(upper=Upper(Value(code))).order_by()
        return next(iter(named[:1]), None) or self.fail("does_not_exist", slug_name="code", value=code)


class ListField(serializers.ListField):
    """Refuses a list that is too long before it reads the items, where the framework's reads them first."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)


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
        with ExitStack() as self._held:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        refuse_unknown_parameters(self, getattr(self._handler, "query", None))
        if request.method != "GET" and media_type_matches("application/json", request.content_type):
            _refuse_what_would_swell(request.body)
        if request.auth and request.method != "GET":
            self._held.enter_context(set_actor(request.user))
        if getattr(self._handler, "is_costly", False):
            self._held.enter_context(in_slow_lane())

    @property
    def _handler(self) -> Any:
        return getattr(self, self.action or "", None)

    @property
    def user(self) -> Any:
        return self.request.user

    def answer(self, record: Any, status: int = 200) -> Response:
        """The record as it is now stored."""
        return Response(self.get_serializer(self.get_queryset().get(pk=record.pk)).data, status)


def _refuse_what_would_swell(document: bytes) -> None:
    """Counted before parsing, since empty objects and short fields grow twentyfold in memory."""
    if document.count(b"{") + document.count(b"[") > MOST_JSON_OBJECTS:
        raise RequestDataTooBig
    fields = []  # so far, of each object that is open
    for found in _TO_NEXT_MARK.finditer(document):
        if (mark := found[1]) == b"{":
            fields.append(0)
        elif not fields:
            return  # the end, or what the parser will refuse
        elif mark == b"}":
            fields.pop()
        elif mark:
            fields[-1] += 1
            if fields[-1] > MOST_FIELDS:
                raise Refusal(f"A row can have at most {MOST_FIELDS:,} fields.")


class Records(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    pass


class PlainRecords(Records):
    # For a serializer that shows only columns and related records. A docstring would go into the schema.
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        records = self.filter_queryset(self.get_queryset()).prefetch_related(None)
        ids: Any = self.paginate_queryset(records.values_list("pk", flat=True))
        return self.get_paginated_response(rows_of(self.get_serializer(), ids))


class Log(mixins.ListModelMixin, Resource):
    """A list that grows to millions of rows, in the order that they were stored."""

    pagination_class = LogPaging


def served_at(prefix: str) -> Callable[[type[Served]], type[Served]]:
    """Put a resource, in a subject's `api.py`, at `/api/v1/<prefix>/`."""

    def register(resource: type[Served]) -> type[Served]:
        router.register(prefix, resource, basename=prefix)
        return resource

    return register


def takes(
    body: type[Input] | None = None,
    *,
    query: type[Input] | None = None,
    is_costly: bool = False,
    **schema: Any,
) -> Any:
    """Declare `method(self, **fields)` as a handler. Its input is checked before it takes any lock."""

    def declare(method: Any) -> Any:
        def handler(self: Resource, request: Request, **address: str) -> Response:
            def prepare() -> Act:
                fields = valid(query(data=request.query_params.dict())) if query else {}
                fields |= valid(body(data=request.data)) if body else {}
                return partial(method, self, **fields)

            return once(request, prepare) if request.method == "POST" else prepare()()

        handler.__name__, handler.__doc__ = method.__name__, method.__doc__
        return described(query=query, is_costly=is_costly, **{"request": body} | schema)(handler)

    return declare


def described(*, query: type[Input] | None, is_costly: bool, **schema: Any) -> Any:
    """Tell the schema, and `Resource`, about a handler."""

    def describe(handler: Any) -> Any:
        handler.query, handler.is_costly = query, is_costly
        return extend_schema(parameters=[query] if query else [], **schema)(handler)

    return describe


def step(body: type[Input] | None = None, *, is_costly: bool = False) -> Any:
    """Declare `method(self, record, **fields)` as a POST on a record, which answers with it."""

    def declare(method: Any) -> Any:
        @wraps(method)
        @transaction.atomic
        def act(self: Resource, **fields: Any) -> Response:
            record = self.get_object()
            return self.answer(method(self, record, **fields) or record)

        return post_action(detail=True, filter_backends=[])(takes(body, is_costly=is_costly)(act))

    return declare


def post_action(*, detail: bool = False, **options: Any) -> Any:
    """Give a handler an address of its own. The framework's `action` alone would drop its schema."""
    return lambda handler: action(["post"], detail, **options, **handler.kwargs)(handler)


def valid(serializer: Input) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
