from tests.ooh_market.sites.leasing import clock

__all__ = ["clock"]
