from django.apps import AppConfig


class TourismConfig(AppConfig):
    name = "etourism"
    verbose_name = "Trips"
