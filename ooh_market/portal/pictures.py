"""A drawing of a street scene for a face that has no photo. The same face always gets the same one."""

from random import Random

from django.template.loader import render_to_string

from billboards.inventory.models import Face

# Top of the sky, horizon, far buildings, near buildings.
SKIES = [
    ("#8ec5ea", "#e8f3f8", "#b4c8d6", "#7f97a8"),
    ("#f3b98f", "#fdeedb", "#dcb9a8", "#a08a8c"),
    ("#9fd3d0", "#f0f7ee", "#b3ccc6", "#7d9c98"),
    ("#a9b4e6", "#f8e6ec", "#bdb9d6", "#8886ab"),
]
EVENINGS = [("#1d2b53", "#c9798a", "#54527e", "#2b3257"), ("#12344d", "#58a6b0", "#366780", "#1e4258")]
ADS = ["#0f766e", "#c2410c", "#1d4ed8", "#be185d", "#b45309", "#6d28d9"]
WIDTH, GROUND = 480, 244


def draw(face: Face) -> str:
    random = Random(face.code)
    is_low = face.venue_type is not None and not face.is_roadside
    width, height = (92, 150) if is_low else (random.randint(230, 290), 104)
    context = {
        "face": face,
        "colours": random.choice(EVENINGS if face.is_digital else SKIES),
        "ad": random.choice(ADS),
        "far": _skyline(random, 90, 190),
        "near": _skyline(random, 40, 115),
        "sun": random.randint(30, WIDTH - 30),
        "trees": [random.randint(15, 70), random.randint(410, 465)],
        "left": (WIDTH - width) // 2 + random.randint(-20, 20),
        "top": 84 if is_low else random.randint(48, 66),
        "width": width,
        "height": height,
    }
    return render_to_string("portal/picture.svg", context)


def _skyline(random: Random, lowest: int, highest: int) -> str:
    path, across = f"M0 {GROUND}", 0
    while across < WIDTH:
        across += random.randint(26, 62)
        path += f"V{GROUND - random.randint(lowest, highest)}H{across}"
    return f"{path}V{GROUND}Z"
