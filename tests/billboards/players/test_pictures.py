from billboards.players.pictures import message_picture


def test_greek_cyrillic_and_polish_letters_are_drawn_and_not_boxed():
    """Letters that a font lacks all come out as the same box."""
    letters = "ΩλЖяłő\U0010ffff"
    assert len({message_picture(letter, (320, 180)) for letter in letters}) == len(letters)
