"""Text in whatever encoding it was saved."""

import re

from charset_normalizer import from_bytes

from waypost.errors import Refusal

# Windows' code page for each language that does not use 1252.
CODE_PAGES = {
    "cp1250": "pl cs sk hu sl hr ro sq bs",
    "cp1251": "ru uk bg be mk sr",
    "cp1253": "el",
    "cp1254": "tr az",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "lt lv et",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
}
USUAL = [
    "ascii",
    "utf_16",
    "utf_32",
    "utf_16_le",
    "utf_16_be",
    "cp1252",
    *CODE_PAGES,
    "big5",
    "mac_roman",
    "cp850",
]
SAMPLED_BYTES = 100_000
# Windows' € and £ beside a number. A column of them looks to the detector like noise in that code page.
CURRENCY_SIGN = re.compile(rb'(?<=\d)[ \xa0]?[\x80\xa3](?![^\s,;|"])|(?<![^\s,;|"])[\x80\xa3](?= ?\d)')


def to_utf8(content: bytes, encoding: str, locale: str) -> tuple[bytes, str]:
    """The content in UTF-8, and the name of its encoding if that had to be guessed."""
    if not encoding and b"\0" not in content[:1000] and _is_utf8(content):
        return content.removeprefix(b"\xef\xbb\xbf"), ""
    chosen = encoding or _guess(content, locale.partition("_")[0])
    try:
        return content.decode(chosen).removeprefix("\ufeff").encode(), "" if encoding else chosen
    except LookupError:
        raise Refusal(f"“{chosen}” is not an encoding. Write it like utf-8 or cp1252.") from None
    except UnicodeError as error:
        raise Refusal(f"It is not in {chosen}: {error}.") from None


def describe_guess(encoding: str, utf8: bytes) -> str:
    """A short file fits many code pages. A wrong guess shows in its words, so some are quoted."""
    words = re.findall(r'[^\s,;|"]+', utf8[:SAMPLED_BYTES].decode(errors="ignore"))
    unusual = list(dict.fromkeys(word[:30] for word in words if not word.isascii()))[:3]
    examples = f", as in {', '.join(f'“{word}”' for word in unusual)}" if unusual else ""
    return f"Read the text as {encoding}{examples}. If letters look wrong, name the encoding."


def _is_utf8(content: bytes) -> bool:
    try:
        return content.isascii() or bool(content.decode())
    except UnicodeDecodeError:
        return False


def _guess(content: bytes, language: str) -> str:
    matches = from_bytes(CURRENCY_SIGN.sub(b"", content), cp_isolation=USUAL)
    if (best := matches.best()) is None:
        raise Refusal("It is not a table in a format that Waypost reads, or its encoding must be named.")
    # A few accents fit many code pages equally well, so the locale's own wins a near tie.
    local = next((page for page, languages in CODE_PAGES.items() if language in languages.split()), "cp1252")
    plausible = any(
        local in each.could_be_from_charset and each.chaos <= best.chaos + 0.1 for each in matches
    )
    is_unicode = best.encoding.startswith("utf")
    return local if best.encoding == "ascii" or (plausible and not is_unicode) else best.encoding
