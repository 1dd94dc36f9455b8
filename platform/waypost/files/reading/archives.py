"""The files inside a file. Archives are read as streams, so nothing is ever unpacked to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

from waypost.errors import Refusal
from waypost.files import limits

HEAD_BYTES = 8192
BLOCK_BYTES = 4 * limits.MEGABYTE
ZIP = b"PK\x03\x04"
COMPRESSIONS: dict[tuple[bytes, ...], Any] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)


@dataclass(frozen=True)
class Member:
    """One file, to be read before the next is asked for."""

    name: str
    """With its folders, inside an archive."""
    head: bytes
    """Its first bytes, which `stream` still has."""
    stream: IO[bytes]
    in_archive: bool
    size: int = 0
    """Where it is known before the file is read."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self, limit: int = limits.TABLE_BYTES) -> bytes:
        content = io.BytesIO()
        while max(self.size, content.tell()) <= limit and (block := self.stream.read(limits.MEGABYTE)):
            content.write(block)
        if max(self.size, content.tell()) > limit:
            raise Refusal(f"{self.name} is over the limit of {limit // limits.MEGABYTE:,} MB for its format.")
        return content.getvalue()

    def blocks(self) -> Iterator[bytes]:
        """Whole lines, a few megabytes at a time."""
        while block := self.stream.read(BLOCK_BYTES):
            yield block + self.stream.readline(limits.TABLE_BYTES)


def members(name: str, file: IO[bytes]) -> Iterator[Member]:
    """The file itself, or whatever it packs."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    limits.check_file_size(name, size)
    return _Unpacker(name, size).open(name, file, depth=0, in_archive=False, size=size)


class _Unpacker:
    def __init__(self, name: str, size: int) -> None:
        self.name, self.count = name, 0
        by_ratio = max(limits.ALWAYS_UNPACKED_BYTES, limits.PACKING_RATIO * size)
        self.allowance = min(limits.UNPACKED_BYTES, by_ratio)
        self.unpacked = [0] * (limits.ARCHIVE_DEPTH + 1)  # by depth, so a tar's bytes do not count twice

    def open(
        self, name: str, source: IO[bytes], depth: int, in_archive: bool, size: int = 0
    ) -> Iterator[Member]:
        if depth > limits.ARCHIVE_DEPTH:
            raise Refusal(f"{self.name} is packed more than {limits.ARCHIVE_DEPTH} levels deep.")
        stream = io.BufferedReader(_Metered(source, self, depth), HEAD_BYTES)
        member = Member(name, stream.peek(HEAD_BYTES), stream, in_archive, size)
        decompress = next(
            (each for magic, each in COMPRESSIONS.items() if member.head.startswith(magic)), None
        )
        with self.reporting_damage():
            if decompress:
                inner = name[: -len(member.suffix)] if member.suffix in (".gz", ".bz2", ".xz") else name
                yield from self.open(inner, decompress(stream), depth + 1, in_archive)
            elif member.head.startswith(ZIP):
                whole = io.BytesIO(member.read()) if depth else source
                yield from self._zip(member, whole, depth)
            elif member.head[257:262] == b"ustar":
                yield from self._tar(stream, depth)
            else:
                yield member

    def _zip(self, member: Member, whole: IO[bytes], depth: int) -> Iterator[Member]:
        with zipfile.ZipFile(whole) as archive:
            self.check_size(sum(entry.file_size for entry in archive.infolist()))
            if WORKBOOK_PARTS & set(archive.namelist()):
                whole.seek(0)
                yield Member(member.name, member.head, whole, member.in_archive, member.size)
                return
            for entry in archive.infolist():
                if self._is_wanted(entry.filename) and not entry.is_dir():
                    try:
                        source = archive.open(entry)
                    except RuntimeError as error:  # a password, or a method that Python lacks
                        raise Refusal(f"{self.name} cannot be unpacked: {error}.") from None
                    yield from self.open(
                        entry.filename, source, depth + 1, in_archive=True, size=entry.file_size
                    )

    def _tar(self, stream: IO[bytes], depth: int) -> Iterator[Member]:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for entry in archive:
                self.check_size(entry.size)
                if self._is_wanted(entry.name) and entry.isfile() and (source := archive.extractfile(entry)):
                    yield from self.open(entry.name, source, depth + 1, in_archive=True, size=entry.size)

    def _is_wanted(self, name: str) -> bool:
        self.count += 1
        if self.count > limits.ARCHIVE_MEMBERS:
            raise Refusal(f"{self.name} holds more than {limits.ARCHIVE_MEMBERS:,} files.")
        path = PurePosixPath(name)
        return not (path.name.startswith((".", "~$")) or "__MACOSX" in path.parts)

    def check_size(self, size: int) -> None:
        if size > self.allowance:
            raise Refusal(
                f"{self.name} unpacks to more than {self.allowance // limits.MEGABYTE:,} MB, the limit for a "
                "file of its size. Unpack it yourself and import what it holds."
            )

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            raise Refusal(f"{self.name} is damaged or cut short: {error}.") from None


class _Metered(io.RawIOBase):
    """Counts bytes as they are unpacked, since an archive may lie about its sizes."""

    def __init__(self, source: IO[bytes], unpacker: _Unpacker, depth: int) -> None:
        self.source, self.unpacker, self.depth = source, unpacker, depth

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self.unpacker.reporting_damage():
            block = self.source.read(len(buffer))
        self.unpacker.unpacked[self.depth] += len(block)
        self.unpacker.check_size(self.unpacker.unpacked[self.depth])
        buffer[: len(block)] = block
        return len(block)
