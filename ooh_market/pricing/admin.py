from django.contrib import admin

from ooh_market.pricing.models import Discount, Season
from waypost.core.console import Menu, RecordAdmin, Section


@admin.register(Season)
class SeasonAdmin(RecordAdmin):
    menu = Menu(Section.SALES, "sunny", 70)
    list_display = ["name", "first_day", "last_day", "repeats_yearly", "percent", "kind", "area"]
    search_fields = ["name"]


@admin.register(Discount)
class DiscountAdmin(RecordAdmin):
    menu = Menu(Section.SALES, "percent", 71)
    list_display = ["name", "percent", "minimum_days", "advertiser"]
    list_select_related = ["advertiser"]
    autocomplete_fields = ["advertiser"]
    search_fields = ["name"]
