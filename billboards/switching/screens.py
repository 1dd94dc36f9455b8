"""Which screens take part."""

from billboards.inventory.models import Face, FaceQuerySet
from billboards.switching.models import Network


def mapped_screens() -> FaceQuerySet:
    return Face.objects.screens().mapped().order_by("pk")


def simulated_screens(network: Network | None = None) -> FaceQuerySet:
    """A network's screens, or all networks'. Until one is drawn, every screen on the map."""
    members = Network.faces.through.objects.filter(**{"network": network} if network else {})
    in_networks = mapped_screens().filter(pk__in=members.values("face"))
    return in_networks if network or in_networks.exists() else mapped_screens()


def switching_screens() -> FaceQuerySet:
    members = Network.faces.through.objects.filter(network__is_switching=True)
    return mapped_screens().filter(pk__in=members.values("face"))
