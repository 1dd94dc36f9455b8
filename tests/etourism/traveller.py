import re

from django.test import Client

from etourism.catalogue.models import Trip

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


class Traveller(Client):
    """A browser that reads the trip site's pages."""

    def __init__(self, **headers):
        super().__init__(headers={"user-agent": BROWSER} | headers)

    def links(self, address="/", list_name="trips"):
        return links_in(self.get(address), list_name)

    def trips(self, address="/", list_name="trips"):
        return trips_in(self.get(address), list_name)

    def look_at(self, category, count):
        for link in self.links(f"/?category={category}")[:count]:
            self.get(link)


def links_in(response, list_name):
    found = re.search(rf'<ul[^>]* id="{list_name}">(.*?)</ul>', response.text, re.DOTALL)
    return re.findall(r'class="card-link" href="([^"]+)"', found[1]) if found else []


def trips_in(response, list_name):
    ids = [int(link.split("/")[2]) for link in links_in(response, list_name)]
    return list(map(Trip.objects.in_bulk(ids).get, ids))
