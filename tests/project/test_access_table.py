import pytest
from django.apps import apps

from tests.project.addresses import PARTS, entries, routes, rules, views
from waypost.accounts.roles import CHANGED_BY, PRIVATE, Role, labels, role_allows
from waypost.core.discovery import OWN_PACKAGES
from waypost.core.sides import sides_of


def test_every_address_has_an_entry_and_every_entry_an_address():
    assert [route for route, _, entry in rules() if entry is None] == []
    assert entries("ADDRESSES").keys() - set(routes()) == set()


def test_the_table_of_rights_names_each_record_once_and_gives_what_it_says():
    ours = [each._meta.label_lower for each in apps.get_models() if each.__module__.startswith(OWN_PACKAGES)]
    assert sorted(label for row in (*CHANGED_BY.values(), PRIVATE) for label in labels(row)) == sorted(ours)

    def who(permission):
        return {role for role in (*Role.values, "") if role_allows(role, permission)}

    assert who("billboards.view_rate") == who("jobs.view_job") == set(Role.values)
    assert who("billboards.change_rate") == {"owner", "sales"}
    assert who("billboards.delete_face") == {"owner", "traffic"}
    assert who("jobs.change_job") == who("core.view_mail") == who("auditlog.view_logentry") == {"owner"}


@pytest.mark.parametrize(
    ("app", "sides"),
    [
        ("billboards", ["media"]),
        ("ooh_market", ["media"]),
        ("etourism", ["trips"]),
        ("promotions", ["media", "trips"]),
    ],
)
def test_an_apps_addresses_are_on_its_side_wherever_their_code_lies(app, sides):
    own = entries("ADDRESSES", [part for part in PARTS if part.__name__.startswith(f"tests.{app}.")])
    own = [route for route in own if not route.startswith("admin/pick/")]  # core serves all the pickers
    found = {route: sides_of(view.__module__) for route, view in views() if route in own}
    assert found == dict.fromkeys(own, sides)
