from importlib import import_module

from django.apps import AppConfig


class TourismConfig(AppConfig):
    name = "etourism"
    verbose_name = "Trips"

    def ready(self) -> None:
        import_module("etourism.privacy.identity")  # it listens for sign-ins
        import_module("etourism.translating.texts")  # and this for changes to trips
