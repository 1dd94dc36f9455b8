import pytest

from billboards.rules.models import CategoryBan, SeparationWaiver
from ooh_market.contracts.summaries import summarise
from tests.factories import day, make_advertiser, make_contract, make_screen

pytestmark = pytest.mark.django_db


@pytest.fixture
def screen():
    return make_screen(code="S", slots=6)


def sell(screen, first=5, last=20, industry="Cars", status="booked"):
    return make_contract(screen, day(first), day(last), make_advertiser(industry=industry), status, slots=1)


def test_a_fourth_dealer_does_not_fit_in_a_loop_of_six(screen, owner_client):
    sell(screen), sell(screen), sell(screen, industry="Banks")
    third = sell(screen, 10, 30, industry="cars")
    assert summarise(third).cautions == []
    fourth = sell(screen, status="draft")
    warning = f"From {day(10)}, S has too many Cars ads to keep competitors apart"
    assert warning in owner_client.get(f"/admin/deals/{fourth.pk}/").text
    SeparationWaiver.objects.create(face=screen, category="CARS")
    assert summarise(fourth).cautions == []


def test_competitors_on_other_days_are_no_trouble(screen):
    sell(screen), sell(screen), sell(screen, 21, 30)
    assert summarise(sell(screen, 5, 30, status="draft")).cautions == []


def test_a_ban_on_the_industry_is_named(screen):
    CategoryBan.objects.create(face=screen, category="alcohol", from_hour=7, until_hour=17)
    assert summarise(sell(screen, industry="Alcohol", status="draft")).cautions == [
        "S has the ban “No alcohol from 07:00 to 17:00”, under which these ads will not play."
    ]
    assert summarise(sell(make_screen(), industry="Alcohol", status="draft")).cautions == []
