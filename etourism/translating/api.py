from rest_framework import mixins, serializers

from etourism.glossary.models import Translation
from waypost.api.base import CodeField, Records, served_at
from waypost.files.bulk_writes import bulk_write


class TranslationSerializer(serializers.ModelSerializer[Translation]):
    trip = CodeField(allow_null=True)
    model_translated = serializers.BooleanField(source="is_model_translated")

    class Meta:
        model = Translation
        fields = [
            "id",
            "language",
            "trip",
            "part",
            "original",
            "text",
            "model_translated",
            "is_out_of_date",
            "changed_at",
        ]


@served_at("translations")
class Translations(mixins.DestroyModelMixin, Records):
    """Trips' text in the site's other languages. One without a trip holds wherever its original stands."""

    area = "trips"
    queryset = Translation.objects.select_related("trip").order_by("pk")
    serializer_class = TranslationSerializer
    filterset_fields = {
        "trip__code": ["iexact"],
        **{name: ["exact"] for name in ("language", "part", "is_out_of_date")},
    }
    create = bulk_write("translations")
