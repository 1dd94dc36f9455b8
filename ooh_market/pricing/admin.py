from django.contrib import admin

from ooh_market.pricing.models import Discount, Season
from waypost.core.console import Entry, Menu, RecordAdmin


@admin.register(Season)
class SeasonAdmin(RecordAdmin):
    menu = Menu(Entry.RATES, 10)
    introduction = "A season raises or lowers your rates on the days that it covers."
    list_display = ["name", "first_day", "last_day", "repeats_yearly", "percent", "kind", "area"]
    search_fields = ["name"]


@admin.register(Discount)
class DiscountAdmin(RecordAdmin):
    menu = Menu(Entry.RATES, 20)
    introduction = "A standing discount rewards a long booking, or one advertiser."
    list_display = ["name", "percent", "minimum_days", "advertiser"]
    list_select_related = ["advertiser"]
    autocomplete_fields = ["advertiser"]
    search_fields = ["name"]
