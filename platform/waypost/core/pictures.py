"""Whether a file is a whole picture that browsers can show."""

from typing import IO, NamedTuple

from PIL import ExifTags, Image, UnidentifiedImageError

from waypost.errors import Refusal

MAX_MEGAPIXELS = 80
QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations that swap width and height


class Picture(NamedTuple):
    format: str
    width: int
    height: int
    is_animated: bool


def inspect_picture(file: IO[bytes]) -> Picture | None:
    """None if it is not a JPEG, PNG or WebP. One that is damaged or too large is refused."""
    try:
        image = Image.open(file, formats=("JPEG", "PNG", "WEBP"))
        width, height = image.size
        if width * height > MAX_MEGAPIXELS * 1_000_000:
            raise Image.DecompressionBombError
        image.draft(None, (1, 1))  # a JPEG is then decoded at an eighth of its size
        image.load()  # `verify` passes a JPEG that is cut short
        if image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS:
            width, height = height, width
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise Refusal(f"The picture has more than {MAX_MEGAPIXELS} megapixels. Export it smaller.") from None
    except (OSError, SyntaxError, ValueError):
        raise Refusal("The picture is damaged or cut short. Export it again.") from None
    # A phone's JPEG may carry a second frame, which nothing shows; Pillow calls it MPO.
    name = "jpeg" if image.format == "MPO" else str(image.format).lower()
    return Picture(name, width, height, name != "jpeg" and getattr(image, "is_animated", False))
