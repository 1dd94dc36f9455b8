from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import mixins, serializers

from etourism.search.models import Synonym
from waypost.api.base import Records, served_at, takes


class SynonymSerializer(serializers.ModelSerializer[Synonym]):
    class Meta:
        model = Synonym
        fields = ["id", "phrase", "meanings"]
        extra_kwargs: dict[str, Any] = {"phrase": {"validators": []}}

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        synonym = Synonym(**values)
        try:
            synonym.clean()
        except ValidationError as error:
            raise serializers.ValidationError(error.message_dict) from error
        return values | {"phrase": synonym.phrase}


@served_at("synonyms")
class Synonyms(mixins.DestroyModelMixin, Records):
    """What the trip site's search also looks for. Posting a phrase again replaces its meanings."""

    area = "trips"
    queryset = Synonym.objects.all()
    serializer_class = SynonymSerializer

    @takes(SynonymSerializer, responses={200: SynonymSerializer, 201: SynonymSerializer})
    def create(self, phrase: str, meanings: str) -> Any:
        synonym, is_new = Synonym.objects.update_or_create(phrase=phrase, defaults={"meanings": meanings})
        return self.answer(synonym, 201 if is_new else 200)
