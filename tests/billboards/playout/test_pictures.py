from io import BytesIO

import pytest
from PIL import Image

from billboards.playout.pictures import message_picture


def test_greek_cyrillic_and_polish_letters_are_drawn_and_not_boxed():
    """Letters that a font lacks all come out as the same box."""
    letters = "ΩλЖяłő\U0010ffff"
    assert len({message_picture(letter, (320, 180)) for letter in letters}) == len(letters)


def test_a_message_of_too_many_lines_runs_on_instead_of_vanishing():
    lines, size = "\n".join("FIRE" for _ in range(40)), (192, 64)
    assert message_picture(lines, size) == message_picture(" ".join(lines.split()), size)
    assert len(Image.open(BytesIO(message_picture(lines, size))).getcolors(10_000)) > 1


def test_chinese_japanese_korean_arabic_hebrew_and_thai_are_drawn_and_not_boxed():
    letters = "火灾ひ화عשไ\U0010ffff"
    assert len({message_picture(letter, (320, 180)) for letter in letters}) == len(letters)


@pytest.mark.parametrize("size", [(192, 64), (270, 480)])
@pytest.mark.parametrize("text", ["W" * 280, "请立即撤离" * 56, "حريق! اتصل 911\n\n#panic() $ *Exit* 出口"])
def test_any_message_stays_clear_of_the_screens_edges(text, size):
    picture = Image.open(BytesIO(message_picture(text, size)))
    left, top, right, bottom = picture.getchannel("G").point(lambda green: green > 60).getbbox()
    assert picture.size == size
    assert min(left, top, size[0] - right, size[1] - bottom) >= 3
