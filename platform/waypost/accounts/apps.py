from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "waypost.accounts"
    verbose_name = "People"
