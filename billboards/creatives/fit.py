"""Whether a still or video suits a face."""

from typing import TYPE_CHECKING

from billboards.creatives.media import Media
from billboards.inventory.models import Face
from billboards.inventory.sizes import read_size

if TYPE_CHECKING:
    from billboards.creatives.models import Creative

SHAPE_TOLERANCE = 0.02
LENGTH_TOLERANCE_SECONDS = 0.5


def shape_of(face: Face) -> float | None:
    """Width over height: from its pixels, or else from a size like 48 x 14 ft or 22'9" x 10'6"."""
    if face.pixel_width and face.pixel_height:
        return face.pixel_width / face.pixel_height
    if not (size := read_size(face.size)):
        return None
    width, height = size.width_and_height
    return width / height


def requirements(face: Face) -> str:
    """What to send for this face, in an advertiser's words."""
    kinds = f"A still, or a video of {face.spot_seconds} s" if face.takes_video else "A still"
    if face.pixel_width and face.pixel_height:
        return f"{kinds}, {face.pixel_width} × {face.pixel_height} px or larger in that shape"
    return f"{kinds}, in the shape of {face.size}" if shape_of(face) else kinds


def cannot_play(video: "Media | Creative", face: Face) -> str | None:
    """Why a video that once fitted the face must stay off it now, or None."""
    if not face.takes_video:
        return "it is a video, and this face takes stills only"
    if is_cut(video.seconds, face.spot_seconds):
        return f"it runs {video.seconds:.3g} s, and would be cut off after {face.spot_seconds} s"
    return None


def is_cut(seconds: float | None, spot_seconds: int) -> bool:
    return (seconds or 0) > spot_seconds + LENGTH_TOLERANCE_SECONDS


def misfit(media: "Media | Creative", face: Face) -> str | None:
    """Why it cannot go on the face, or None if it can."""
    if not (media.width and media.height):
        return "it has no file"
    if media.seconds is not None:
        if not face.takes_video:
            return "it is a video, and this face takes stills only"
        if abs(media.seconds - face.spot_seconds) > LENGTH_TOLERANCE_SECONDS:
            return f"it runs {round(media.seconds, 2):g} s, and the slot is {face.spot_seconds} s"
    size, shape = f"{media.width} × {media.height} px", shape_of(face)
    if shape and abs(media.width / media.height / shape - 1) > SHAPE_TOLERANCE:
        fitting = f"{face.pixel_width or media.width} × {face.pixel_height or round(media.width / shape)} px"
        return f"at {size} it has the wrong shape; {fitting} would fit"
    if face.pixel_width and media.width < face.pixel_width:
        return f"at {size} it is too small; the screen is {face.pixel_width} px wide"
    return None
