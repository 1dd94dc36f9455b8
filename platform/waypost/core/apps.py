from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "waypost.core"
    verbose_name = "Installation"
