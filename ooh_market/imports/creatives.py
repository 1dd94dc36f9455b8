from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError

from billboards.creatives.models import Creative
from ooh_market.advertisers.models import Advertiser
from ooh_market.imports.advertisers import ADVERTISER_HEADERS, find_or_create, is_called
from waypost.files.cells import Code, Money, Tags, Text, fold
from waypost.files.registry import Field, Kind, register
from waypost.files.storing import save_records, stored_by_code

if TYPE_CHECKING:
    from waypost.files.batches import Batch


def store_creatives(batch: "Batch") -> None:
    stored, owners = stored_by_code(batch), _advertisers_by_owner()
    owned = {code for code, creative in stored.items() if creative.owner or creative.is_house}
    advertisers = find_or_create(
        (values["advertiser"], "")
        for _, values in batch.records()
        if "advertiser" in values and fold(values["code"]) not in owned
    )

    def prepare(creative: Creative, values: dict[str, Any]) -> None:
        name = values.pop("advertiser", None)
        if name and fold(values["code"]) not in owned:
            values["owner"] = advertisers[fold(name)].owner_key
        elif name and not ((owner := owners.get(creative.owner)) and is_called(owner, name)):
            raise ValidationError({"advertiser": f"this creative belongs to {owner or 'the house'}"})

    save_records(batch, stored, lambda values: fold(values["code"]), prepare)


def export_creatives(first: date | None, last: date | None) -> Iterator[Sequence[Any]]:
    names = {key: advertiser.name for key, advertiser in _advertisers_by_owner().items()}
    creatives = Creative.objects.order_by("code").values_list(
        "code", "owner", "category", "attributes", "profit"
    )
    for code, owner, *rest in creatives.iterator():
        yield code, names.get(owner), *rest


def _advertisers_by_owner() -> dict[str, Advertiser]:
    return {each.owner_key: each for each in Advertiser.objects.only("name", "former_names")}


register(
    Kind(
        "creatives",
        Creative,
        (
            Field("code", Code(), True, "creative, creative code, creative id, ad id, ad, id", "SPRING-01"),
            Field("advertiser", Code(200), synonyms=ADVERTISER_HEADERS, example="Example Bakery"),
            Field("category", Text(100), synonyms="industry, product category", example="Coffee"),
            Field(
                "attributes", Tags(), synonyms="attribute, tags, interests, keywords", example="food; coffee"
            ),
            Field("profit", Money(), synonyms="profit a sale, profit per sale, margin", example="4.50"),
        ),
        store_creatives,
        key=("code",),
        export=export_creatives,
        description="What each ad is about. Its artwork is uploaded and approved separately.",
        api_area="artwork",
    )
)
