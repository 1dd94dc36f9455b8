"""The kinds of weather that people's words for it come down to."""

WEATHER_WORDS = {
    "snow": ("snow", "sleet", "hail"),
    "rain": ("rain", "shower", "drizzle", "storm", "thunder"),
    "fog": ("fog", "mist", "haze"),
    "wind": ("wind", "gale"),
    "partly cloudy": ("partly",),
    "cloudy": ("cloud", "overcast"),
    "clear": ("clear", "sun", "fair"),
}


def weather_kind(text: str) -> str:
    """So that a forecast's "Light showers" meets a sensor's "rain". Other words stand for themselves."""
    text = text.strip().casefold()
    return next((kind for kind, words in WEATHER_WORDS.items() if any(word in text for word in words)), text)
