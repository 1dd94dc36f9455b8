from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    """What the user has said about the files."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    """Field to header, or to column number from 1. `Date+Hour` joins two; nothing leaves the field out."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Field to the value that every row has."""
    has_header: bool = True
    sheet: str = ""
    encoding: str = ""
    locale: str = ""
    """Settles what the file leaves open. By default, the installation's."""
    create_missing: bool = False
    skip_bad_rows: bool = False
    dry_run: bool = False
