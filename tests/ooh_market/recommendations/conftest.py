import numpy as np
import pytest

from tests.factories import day, make_advertiser, make_contract, make_face, make_user


@pytest.fixture
def cafe(db):
    return make_advertiser(name="Corner Cafe", industry="Coffee", latitude=37.76, longitude=-122.42)


@pytest.fixture
def cafe_client(client, cafe):
    client.force_login(make_user(cafe))
    return client


@pytest.fixture
def past_contracts(db):
    """Coffee shops buy in the Mission and banks downtown, one every few days."""
    random = np.random.default_rng(0)
    areas = {"Coffee": "Mission", "Finance": "Downtown"}
    faces = {trade: [make_face(area=area, rate=100) for _ in range(5)] for trade, area in areas.items()}
    advertisers = [make_advertiser(industry=trade) for trade in list(areas) * 15]
    for number in range(110):
        advertiser, start = random.choice(advertisers), day(3 * number - 400)
        make_contract(random.choice(faces[advertiser.industry]), start, start, advertiser)
