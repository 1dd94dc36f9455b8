from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers
from rest_framework.response import Response

from ooh_market.advertisers.models import Advertiser
from ooh_market.recommendations.lists import recommend
from waypost.api.base import DaysSerializer, Input, Resource, served_at, takes


class RecommendationQuerySerializer(DaysSerializer):
    advertiser = serializers.PrimaryKeyRelatedField(
        queryset=Advertiser.objects.all(), pk_field=serializers.IntegerField()
    )
    count = serializers.IntegerField(min_value=1, max_value=100, default=10)


class RecommendationSerializer(Input):
    face = serializers.CharField(source="face.code")
    score = serializers.FloatField()
    reason = serializers.CharField()


@extend_schema_serializer(many=False)
class RecommendationsSerializer(Input):
    book_again = RecommendationSerializer(many=True)
    new_for_you = RecommendationSerializer(many=True)


@served_at("recommendations")
class Recommendations(Resource):
    area = "sales"
    serializer_class = RecommendationsSerializer
    pagination_class = None
    filter_backends = []

    @takes(query=RecommendationQuerySerializer)
    def list(self, **asked: Any) -> Response:
        """Faces for an advertiser that are free on all those days, the best first."""
        return Response(RecommendationsSerializer(recommend(**asked)).data)
