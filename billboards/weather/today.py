from django.utils import timezone
from django.utils.formats import date_format

from billboards.weather.models import WeatherArea
from waypost.core.tiles import Chore, at


def _trouble(area: WeatherArea) -> tuple[str, object]:
    text = f"{area}: {area.problem}"
    if area.failures and area.checked_at and area.reaches and area.reaches > timezone.now():
        text += f" The forecast of {date_format(timezone.localtime(area.checked_at), 'j M, H:i')} stands."
    return text, at("weather_feed")


TILES = [
    Chore(
        "Trouble with the weather feed",
        365,
        icon="cloud-off",
        records=lambda _: WeatherArea.objects.exclude(problem=""),
        item=_trouble,
        page=at("weather_feed"),
        permission="billboards.change_condition",
    )
]
