"""Reading thousands of faces for one page."""

from billboards.inventory.models import Face, FaceQuerySet


def sketches(faces: FaceQuerySet, *fields: str) -> list[Face]:
    """Like `only`, in a third of the time. They have no other field, and cannot be saved."""
    found = []
    for values in faces.values("id", *fields):
        face = Face.__new__(Face)  # as unpickling does: most of the time goes in `Model.__init__`
        face.__dict__ = values
        found.append(face)
    return found
