from django.contrib import admin
from django.utils.html import format_html

from etourism.search.filters import Search, count_found
from etourism.search.models import Synonym
from waypost.core.console import Entry, Menu, RecordAdmin


def trips_found(text: str) -> str:
    """A link to the search on the trip site."""
    count = count_found(text)
    label = f"{count:,} trip{'s' * (count != 1)}"
    return format_html('<a href="{}">{}</a>', Search(text).address(), label) if count else "Nothing"


@admin.register(Synonym)
class SynonymAdmin(RecordAdmin):
    menu = Menu(Entry.TRIPS, 40)
    introduction = (
        "Words that travellers search for, where your trips use others. Search already knows "
        "travel's usual ones, such as “scuba” for diving and “hiking” for trekking."
    )
    list_display = ["phrase", "meanings", "finds"]
    search_fields = ["phrase", "meanings"]

    @admin.display(description="Finds now")
    def finds(self, synonym: Synonym) -> str:
        return trips_found(synonym.phrase)
