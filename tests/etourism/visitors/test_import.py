from etourism.visitors.models import Visitor
from tests.factories import make_trip
from tests.files.support import counts, exported_text, load


def test_clicks_make_their_visitors_and_go_in_once(db):
    make_trip(code="T")
    text = "user,trip,time,age,sex\nv,T,1700000000,34,F\nv,T,1700000060.5,,\nw,T,1700000000,,\n"
    assert counts(load("clicks", text)) == (3, 0, 0, 0)
    assert list(Visitor.objects.order_by("key").values_list("age", "gender")) == [(34, "female"), (None, "")]
    assert counts(load("clicks", text)) == counts(load("clicks", exported_text("clicks"))) == (0, 0, 3, 0)
