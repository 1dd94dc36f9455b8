from django.apps import AppConfig

from waypost.core.discovery import import_subjects


class MarketConfig(AppConfig):
    name = "ooh_market"
    verbose_name = "Market"

    def ready(self) -> None:
        from ooh_market.pricing import dating  # noqa: F401  (it listens for changes to a face's own rate)
        from ooh_market.programmatic import withdrawals  # noqa: F401  (and this for new bans)

        import_subjects(self.name, "receivers")
