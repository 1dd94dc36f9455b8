from waypost.core.models import Installation
from waypost.files.forms import ExportForm


def test_an_export_is_offered_only_with_its_side(owner):
    def offered(**sides):
        installation = Installation.current()
        vars(installation).update(sides)
        installation.save()
        tables = dict(ExportForm(owner).fields["table"].choices)
        return tables.keys() & {"delivery", "faces", "journal", "translations", "trips"}

    assert offered(has_media=False, has_trips=True) == {"journal", "translations", "trips"}
    assert offered(has_media=True, has_trips=False) == {"delivery", "faces", "journal"}
