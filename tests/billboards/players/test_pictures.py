from io import BytesIO

from PIL import Image

from billboards.players.pictures import message_picture


def test_greek_cyrillic_and_polish_letters_are_drawn_and_not_boxed():
    """Letters that a font lacks all come out as the same box."""
    letters = "ΩλЖяłő\U0010ffff"
    assert len({message_picture(letter, (320, 180)) for letter in letters}) == len(letters)


def test_a_message_of_too_many_lines_runs_on_instead_of_vanishing():
    lines, size = "\n".join("FIRE" for _ in range(40)), (192, 64)
    assert message_picture(lines, size) == message_picture(" ".join(lines.split()), size)
    assert len(Image.open(BytesIO(message_picture(lines, size))).getcolors(10_000)) > 1
