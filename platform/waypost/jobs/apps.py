from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "waypost.jobs"
    verbose_name = "Jobs and models"
