from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "waypost.accounts"
    verbose_name = "People"

    def ready(self) -> None:
        from waypost.accounts import addresses  # noqa: F401  (it connects its receivers)
