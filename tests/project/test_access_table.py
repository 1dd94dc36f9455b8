from tests.project import access_table as table
from tests.project.addresses import entries, routes, rules


def test_every_address_has_an_entry_and_every_entry_an_address():
    assert [route for route, _, entry in rules() if entry is None] == []
    assert entries(table.ADDRESSES).keys() - set(routes()) == set()
