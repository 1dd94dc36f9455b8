from datetime import date

from waypost.core.templatetags.waypost import date_range


def test_a_range_of_dates_names_both_years_only_where_they_differ():
    assert date_range(date(2026, 12, 1), date(2026, 12, 6)) == "1 Dec to 6 Dec 2026"
    assert date_range(date(2026, 1, 1), date(2027, 12, 31)) == "1 Jan 2026 to 31 Dec 2027"
