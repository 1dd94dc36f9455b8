import re

NARROW = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")


def plain_digits(text: str) -> str:
    """With ordinary digits and spaces, and with an accountant's `(12)` or `12-` as `-12`."""
    text = re.sub(r"\s", " ", text.translate(NARROW))
    return re.sub(r"^\(([^()]+)\)$|^(.*\d)-$", r"-\1\2", text, count=1) if len(text) < 60 else text
