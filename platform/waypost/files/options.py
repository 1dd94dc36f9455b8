from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    """What the user has said about the files."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    """Field to header, or to column number from 1. `Date+Hour` joins two; nothing leaves the field out."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Field to the value that every row has."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """`FIELD:WORD` to the value that the word stands for."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """To the questions that no other option answers, by name."""
    zone: str = ""
    """Of the times that have no offset. `zones.LOCAL` says that they are the faces' own."""
    has_header: bool = True
    sheet: str = ""
    encoding: str = ""
    locale: str = ""
    """Settles what the file leaves open. By default, the installation's."""
    create_missing: bool = False
    overwrite: bool = False
    """The file may undo what was changed here since an earlier import."""
    skip_bad_rows: bool = False
    dry_run: bool = False
