"""Rows of the embedding table. Row 0 stays zero, for whatever is unknown or came after training."""

from collections.abc import Iterable

import numpy as np

from waypost.learning.media.ledger import FACE_FIELDS, Buyer, Faces, Ledger

BUYER_FIELDS = ("advertiser", "industry")


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.rows = {word: row for row, word in enumerate(words, 1)}

    @classmethod
    def of(cls, ledger: Ledger, fields: Iterable[str]) -> "Vocabulary":
        """The labels that these fields take, among all faces and the buyers who have booked."""
        buyers = [ledger.buyers[row] for row in np.unique(ledger.buyer)]
        labels = dict(zip(FACE_FIELDS, ledger.faces.labels.T.tolist(), strict=True))
        labels |= {
            "advertiser": [each.key for each in buyers],
            "industry": [each.industry for each in buyers],
        }
        return cls(sorted({f"{field}:{label}" for field in fields for label in labels[field] if label}))

    def __len__(self) -> int:
        return len(self.rows) + 1

    def of_faces(self, faces: Faces) -> np.ndarray:
        """(faces, FACE_FIELDS)"""
        rows = [self._look_up(FACE_FIELDS, labels) for labels in faces.labels.tolist()]
        return np.array(rows, np.int64).reshape(-1, len(FACE_FIELDS))

    def of_buyer(self, buyer: Buyer) -> list[int]:
        return self._look_up(BUYER_FIELDS, (buyer.key, buyer.industry))

    def _look_up(self, fields: Iterable[str], labels: Iterable[str]) -> list[int]:
        return [self.rows.get(f"{field}:{label}", 0) for field, label in zip(fields, labels, strict=True)]
