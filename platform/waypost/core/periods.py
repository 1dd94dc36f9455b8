from django.db import models


class RatePeriod(models.TextChoices):
    """What a rate is for."""

    DAY = "day"
    WEEK = "week"
    TWO_WEEKS = "two_weeks", "Two weeks"
    FOUR_WEEKS = "four_weeks", "Four weeks"
    MONTH = "month"
    YEAR = "year"
