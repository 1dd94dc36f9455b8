from django.apps import AppConfig


class MarketConfig(AppConfig):
    name = "ooh_market"
    verbose_name = "Market"
