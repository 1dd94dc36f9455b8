"""What a file really is, read from its bytes. Its name and the type that a browser claims are ignored."""

from dataclasses import dataclass

from django.core.files import File
from pymediainfo import MediaInfo

from waypost.core.pictures import inspect_picture
from waypost.core.serving import EXTENSIONS
from waypost.errors import Refusal

MAX_MEGABYTES = 200
# By MediaInfo's name for the container: its type, and the codecs in it that browsers and players decode.
VIDEO_FORMATS = {"MPEG-4": ("video/mp4", ("AVC",)), "WebM": ("video/webm", ("VP8", "VP9"))}
UNPLAYABLE_COLOUR = "which many screens cannot play. Export it as 8-bit 4:2:0 (yuv420p)."


@dataclass(frozen=True)
class Media:
    content_type: str
    width: int
    height: int
    seconds: float | None = None
    """None for a still."""

    @property
    def extension(self) -> str:
        return EXTENSIONS[self.content_type]


def inspect(file: File) -> Media:
    if file.size > MAX_MEGABYTES * 1_000_000:
        raise Refusal(f"The file has {file.size / 1e6:,.0f} MB; the most is {MAX_MEGABYTES} MB.")
    if not file.size:
        raise Refusal("The file is empty.")
    try:
        return _still(file) or _video(file)
    finally:
        file.seek(0)


def _still(file: File) -> Media | None:
    file.seek(0)
    if not (picture := inspect_picture(file)):
        return None
    if picture.is_animated:
        raise Refusal("The picture is animated. Send motion as an MP4 or WebM video.")
    return Media(f"image/{picture.format}", picture.width, picture.height)


def _video(file: File) -> Media:
    file.seek(0)
    info = MediaInfo.parse(file)
    container = info.general_tracks[0]
    if container.format not in VIDEO_FORMATS or not info.video_tracks:
        raise Refusal("The file is not a JPEG, PNG or WebP picture, or an MP4 or WebM video.")
    track, (content_type, codecs) = info.video_tracks[0], VIDEO_FORMATS[container.format]
    if track.format not in codecs:
        raise Refusal(
            f"The video is encoded as {track.format}, which many screens cannot play. "
            "Use H.264 in MP4, or VP8 or VP9 in WebM."
        )
    # Players' hardware decodes only 8-bit 4:2:0, while editing programs often export more.
    bits, chroma = int(track.bit_depth or 8), str(track.chroma_subsampling or "4:2:0")
    if track.color_space == "RGB":
        chroma = "4:4:4"
    if bits > 8 or not chroma.startswith("4:2:0"):
        raise Refusal(f"The video has {bits}-bit {chroma} colour, {UNPLAYABLE_COLOUR}")
    if track.format == "VP9" and str(track.format_profile or 0) != "0":  # its only 8-bit 4:2:0 profile
        raise Refusal(f"The video is VP9 profile {track.format_profile}, {UNPLAYABLE_COLOUR}")
    milliseconds = track.duration or container.duration
    if container.istruncated or not (milliseconds and track.width and track.height):
        raise Refusal("The video is cut short, or does not state its length and size. Export it again.")
    turned = round(float(track.rotation or 0)) % 180 == 90
    width, height = (track.height, track.width) if turned else (track.width, track.height)
    return Media(content_type, int(width), int(height), float(milliseconds) / 1000)
