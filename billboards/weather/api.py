from rest_framework import serializers

from billboards.audience.models import FeedHour
from billboards.weather.models import CREDIT, WeatherArea
from waypost.api.base import Log, Records, served_at


class FeedHourSerializer(serializers.ModelSerializer[FeedHour]):
    credit = serializers.SerializerMethodField(help_text="Show it wherever you show the forecast.")

    class Meta:
        model = FeedHour
        exclude = ["id"]

    def get_credit(self, _: FeedHour) -> str:
        return CREDIT


@served_at("weather")
class Weather(Log):
    """What the feed forecast for each area and hour. Conditions that you post come before it."""

    area = "audience"
    queryset = FeedHour.objects.all()
    serializer_class = FeedHourSerializer
    filterset_fields = {"area": ["iexact"], "time": ["gte", "lt"]}


class WeatherAreaSerializer(serializers.ModelSerializer[WeatherArea]):
    class Meta:
        model = WeatherArea
        exclude = ["last_modified"]


@served_at("weather-areas")
class WeatherAreas(Records):
    """How the feed stands in each area. There are none while it is off."""

    area = "audience"
    queryset = WeatherArea.objects.order_by("pk")
    serializer_class = WeatherAreaSerializer
