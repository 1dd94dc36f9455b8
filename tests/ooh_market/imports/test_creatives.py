import pytest

from billboards.creatives.models import Creative
from ooh_market.advertisers.models import Advertiser
from tests.files.support import counts, exported_text, load
from waypost.files.report import BadRows


def test_creatives_get_an_owner_once_and_no_approval(db):
    load("creatives", 'code,client,tags,profit\nX,Acme,"food, coffee",4.5\n')
    creative = Creative.objects.get()
    assert (creative.owner, creative.status) == (Advertiser.objects.get().owner_key, "pending")
    assert creative.attributes == ["food", "coffee"]
    assert counts(load("creatives", exported_text("creatives"))) == (0, 0, 1, 0)
    with pytest.raises(BadRows, match="belongs to Acme"):
        load("creatives", "code,advertiser\nx,Bolt\n")
