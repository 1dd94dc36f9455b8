"""Things that stand in a landscape. Each takes the place of its foot and its height."""

import numpy as np

from etourism.landscapes.canvas import Canvas, Colour, Point, Profile, mix

BLACK = (0, 0, 0)


def _mirrored(half: list[Point], x: float, y: float, height: float) -> np.ndarray:
    """A symmetrical outline from its right half, given as (out, up) in shares of the height."""
    right = np.array(half)
    return np.concatenate([right, right[::-1] * (-1, 1)]) * (height, -height) + (x, y)


def pine(canvas: Canvas, x: float, y: float, height: float, fill: Colour) -> None:
    half: list[Point] = [(0, 1)]
    for tier in range(1, 8):
        reach, level = 0.033 * tier * canvas.between(0.85, 1.15), 1 - tier * 0.128
        half += [(reach, level), (reach * 0.45, level + 0.015)]
    canvas.polygon(_mirrored([*half, (0.018, 0.1), (0.018, -0.1)], x, y, height), fill)


def pines(canvas: Canvas, ground: Profile, xs: np.ndarray, height: float, fill: Colour) -> None:
    for x in xs:
        pine(canvas, x, canvas.height_at(ground, x) + height * 0.12, height * canvas.between(0.6, 1.1), fill)


def cypress(canvas: Canvas, x: float, y: float, height: float, fill: Colour) -> None:
    half = [(0.11 * np.sin(np.pi * (1 - up) ** 1.3 * 0.9) ** 0.8, up) for up in np.linspace(1, -0.05, 14)]
    canvas.polygon(_mirrored(half, x, y, height), fill)


def palm(canvas: Canvas, x: float, y: float, height: float, lean: float, fill: Colour) -> None:
    along = np.linspace(0, 1, 24)
    trunk = np.stack([x + lean * height * along**1.7, y - height * along], axis=1)
    girth = np.outer(0.026 - 0.014 * along, (height, 0))
    canvas.polygon([*(trunk - girth), *(trunk + girth)[::-1]], fill)
    for angle in np.linspace(-0.45, np.pi + 0.45, 10):
        reach = height * canvas.between(0.36, 0.48)
        rib = trunk[-1] + reach * np.stack(
            [np.cos(angle) * along, 0.5 * along**2 - np.sin(angle) * along], axis=1
        )
        leaflets = np.sin(np.pi * along**0.7) * reach * np.where(np.arange(24) % 2, 0.17, 0.07)
        canvas.polygon([*rib, *(rib + np.outer(leaflets, (0.5 * np.sign(np.cos(angle)), 1)))[::-1]], fill)


def acacia(canvas: Canvas, x: float, y: float, height: float, fill: Colour) -> None:
    fork = x + 0.04 * height, y - 0.4 * height
    canvas.line([(x, y + 0.02), fork], 0.06 * height, fill)
    for side in np.linspace(-0.55, 0.55, 5):
        end = x + side * height, y - height * (0.92 - 0.35 * side**2 + canvas.between(-0.04, 0.04))
        canvas.line([fork, (x + side * height * 0.6, y - 0.64 * height), end], 0.022 * height, fill)
        for _ in range(7):
            leaves = (
                end[0] + height * canvas.between(-0.16, 0.16),
                end[1] + height * canvas.between(-0.06, 0.02),
            )
            canvas.oval(*leaves, 0.15 * height, 0.035 * height, fill)


def giraffe(canvas: Canvas, x: float, y: float, height: float, fill: Colour) -> None:
    outline = [
        (-0.2, 0), (-0.19, 0.22), (-0.2, 0.42), (-0.15, 0.5), (0.03, 0.6),
        (0.19, 0.92), (0.19, 1), (0.22, 0.96), (0.32, 0.89), (0.31, 0.865),
        (0.22, 0.88), (0.12, 0.56), (0.11, 0.42), (0.15, 0), (0.125, 0),
        (0.07, 0.34), (0.03, 0), (0.005, 0), (0.02, 0.37), (-0.1, 0.37),
        (-0.12, 0.22), (-0.08, 0), (-0.105, 0), (-0.15, 0.28), (-0.175, 0),
    ]  # fmt: skip
    canvas.polygon(np.array(outline) * (height, -height) + (x, y), fill)


def sailboat(canvas: Canvas, x: float, y: float, height: float, sail: Colour, hull: Colour) -> None:
    for outline, fill in (
        ([(0.02, 1), (0.02, 0.14), (0.46, 0.14), (0.3, 0.58)], sail),
        ([(-0.02, 0.88), (-0.02, 0.14), (-0.38, 0.14)], mix(sail, hull, 0.15)),
        ([(-0.46, 0.1), (0.5, 0.1), (0.4, -0.02), (-0.32, -0.02)], hull),
        ([(0.02, -0.05), (0.42, -0.05), (0.02, -0.5), (-0.34, -0.05)], (*sail, 40)),
    ):
        canvas.polygon(np.array(outline) * (height, -height) + (x, y), fill)


def balloon(canvas: Canvas, x: float, y: float, height: float, first: Colour, second: Colour) -> None:
    turn = np.linspace(0, 2.25, 16)
    envelope = [*zip(0.38 * np.sin(turn), 0.62 + 0.38 * np.cos(turn), strict=True), (0.07, 0.14)]
    for slimness, fill in ((1, first), (0.68, second), (0.28, first)):
        canvas.polygon(_mirrored([(out * slimness, up) for out, up in envelope], x, y, height), fill)
    canvas.polygon(_mirrored([(0.055, 0.08), (0.045, 0)], x, y, height), mix(first, BLACK, 0.6))


def pagoda(canvas: Canvas, x: float, y: float, height: float, fill: Colour) -> None:
    tiers = int(canvas.random.integers(3, 6))
    step, half = 0.8 / tiers, [(0.004, 1.0), (0.012, 0.82)]
    for tier in range(tiers):
        wall, top = 0.07 + 0.1 * tier / tiers, 0.82 - tier * step
        half += [(wall * 0.7, top), (wall + 0.04, top - 0.35 * step), (wall + 0.15, top - 0.36 * step)]
        half += [(wall + 0.1, top - 0.56 * step), (wall, top - 0.6 * step), (wall, top - step)]
    canvas.polygon(_mirrored([*half, (0.26, 0.02), (0.3, -0.2)], x, y, height), fill)


def palace(canvas: Canvas, x: float, y: float, height: float, fill: Colour, lit: Colour) -> None:
    turn = np.linspace(0.12, 2.0, 14)
    dome = [(0.003, 1.0), (0.012, 0.88), *zip(0.21 * np.sin(turn), 0.62 + 0.22 * np.cos(turn), strict=True)]
    for side, size in ((0, 1), (-0.36, 0.6), (0.36, 0.6)):
        outline = [*dome, (0.19, 0.44), (0.34, 0.44), (0.34, -0.3)]
        canvas.polygon(_mirrored(outline, x + side * height, y, height * size), fill)
        arch = [(0, 0.33), (0.055, 0.28), (0.07, 0.22), (0.07, 0.05)]
        canvas.polygon(_mirrored(arch, x + side * height * 1.15, y, height * size), lit)
    tower = [(0, 0.9), (0.03, 0.78), (0.025, 0.68), (0.05, 0.67), (0.028, 0.62), (0.04, -0.3)]
    for side in (-0.68, 0.68):
        canvas.polygon(_mirrored(tower, x + side * height, y, height), fill)


def house(
    canvas: Canvas, x: float, y: float, height: float, wall: Colour, roof: Colour, window: Colour
) -> None:
    half = canvas.between(0.26, 0.4)
    canvas.polygon(_mirrored([(half, 0.78), (half, -0.6)], x, y, height), wall)
    canvas.box(x + half * height * 0.7, y - 0.78 * height, half * height * 0.3, 1.38 * height, (*BLACK, 28))
    canvas.polygon(_mirrored([(half * canvas.between(0, 0.7), 1), (half + 0.04, 0.77)], x, y, height), roof)
    for up in (0.64, 0.38, 0.12):
        for side in (-0.6, 0.1):
            canvas.box(x + side * half * height, y - up * height, 0.08 * height, 0.13 * height, window)


def fish(canvas: Canvas, x: float, y: float, length: float, fill: Colour) -> None:
    """A negative length swims to the left."""
    canvas.oval(x, y, abs(length) / 2, abs(length) / 4.5, fill)
    canvas.polygon(np.array([(-0.35, 0), (-0.78, -0.24), (-0.68, 0), (-0.78, 0.24)]) * length + (x, y), fill)


def manta(canvas: Canvas, x: float, y: float, span: float, fill: Colour) -> None:
    half = [(0, 0.2), (0.04, 0.2), (0.05, 0.26), (0.08, 0.19), (0.2, 0.15), (0.36, 0.07), (0.52, -0.09)]
    half += [(0.33, -0.05), (0.18, -0.09), (0.06, -0.19), (0.01, -0.22), (0.002, -0.62)]
    turn = canvas.between(-1.1, 1.1)
    rotation = np.array([(np.cos(turn), np.sin(turn)), (-np.sin(turn), np.cos(turn))])
    canvas.polygon(_mirrored(half, 0, 0, span) @ rotation * (1, 0.75) + (x, y), fill)


def coral(
    canvas: Canvas, x: float, y: float, height: float, fill: Colour, angle: float = 0, forks: int = 4
) -> None:
    end = x + np.sin(angle) * height * 0.33, y - np.cos(angle) * height * 0.33
    thickness = height * 0.075
    canvas.line([(x, y), end], thickness, fill)
    canvas.oval(*end, thickness / 2, thickness / 2, fill)
    for side in (-1, 1) if forks else ():
        coral(canvas, *end, height * 0.76, fill, angle + side * canvas.between(0.2, 0.6), forks - 1)
