from billboards.inventory.models import Face
from waypost.core.pickers import Picker

SEARCHED = ("code", "name", "area")
FACES = Picker("faces", "billboards.view_face", Face.objects.all, SEARCHED)
SCREENS = Picker("screens", "billboards.view_face", Face.objects.screens, SEARCHED)
