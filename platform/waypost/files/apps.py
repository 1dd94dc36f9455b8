from django.apps import AppConfig


class FilesConfig(AppConfig):
    name = "waypost.files"
    verbose_name = "Imports"
