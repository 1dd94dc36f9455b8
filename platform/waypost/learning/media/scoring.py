"""A trained DIN, served with numpy."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from waypost.learning.media.ledger import Buyer, Faces
from waypost.learning.media.terms import Situation
from waypost.learning.media.vocabulary import Vocabulary

CACHE_BYTES = 32 * 2**20
BUYERS_CACHED = 4096


class Model(NamedTuple):
    arrays: dict[str, np.ndarray]
    words: list[str]


def history_weights(times_booked: np.ndarray, novelty: float, counting: bool) -> np.ndarray:
    """The paper sums over past bookings. The default takes shares, since its counts already tell how many."""
    return times_booked * novelty if counting else times_booked


class Scorer:
    """One model over one set of faces. Whatever does not depend on the buyer is worked out once.

    An activation weight depends only on its two faces, so each past face's are kept, up to `cache_bytes`.
    """

    def __init__(self, model: Model, faces: Faces, cache_bytes: int = CACHE_BYTES) -> None:
        self.arrays = arrays = model.arrays
        self.vocabulary = Vocabulary(model.words)
        self.term_weights = arrays.get("term_weights")
        vectors = arrays["table"][self.vocabulary.of_faces(faces)]
        media = np.hstack([vectors[:, 0], vectors[:, 1:].sum(axis=1)])
        self._media = np.vstack([media.T, np.ones((1, len(faces)), np.float32)])
        self._for_buyer, for_interest, for_candidate = np.split(arrays["first.weight"].T, 3)
        self._activation = arrays["activation"].reshape(len(self._media), -1)
        self._as_interest = media @ for_interest
        self._for_candidate = for_candidate
        self._second, self._last = arrays["second.weight"], arrays["last.weight"][0]
        # relu(x + b) is max(x, -b) + b, which saves a pass over the layer.
        self._second_floor = -arrays["second.bias"][:, None]
        self._constant = self._last @ arrays["second.bias"] + arrays["last.bias"][0]
        self.activation_weights = lru_cache(cache_bytes // (4 * max(len(faces), 1)))(self._activation_weights)
        self._buyer_weights = lru_cache(BUYERS_CACHED)(self._weights_for_buyer)

    def scores(self, situation: Situation) -> np.ndarray:
        """A logit for each face."""
        scores = self.interest_in(situation)
        return scores if self.term_weights is None else scores + self.weights_for(situation) @ situation.terms

    def weights_for(self, situation: Situation) -> np.ndarray:
        """(TERMS,) of the default's linear term."""
        assert self.term_weights is not None
        return self.term_weights[0] + situation.novelty * self.term_weights[1]

    def interest_in(self, situation: Situation) -> np.ndarray:
        counting = self.term_weights is not None
        weights = history_weights(situation.own[situation.history], situation.novelty, counting)
        return self.network(situation.buyer, situation.history, weights.astype(np.float32))

    def network(self, buyer: Buyer, history: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The DIN's logit for each face. Equation 1 and the first layer are one product."""
        inputs = np.concatenate([self._media, *map(self.activation_weights, history.tolist())])
        past = self._as_interest.take(history, axis=0) * weights[:, None]
        hidden = np.dot(np.concatenate([self._buyer_weights(buyer), past]).T, inputs)
        hidden = np.dot(self._second, np.maximum(hidden, 0, out=hidden))
        return np.dot(self._last, np.maximum(hidden, self._second_floor, out=hidden)) + self._constant

    def _activation_weights(self, past_face: int) -> np.ndarray:
        """(1, faces): a(e_j, v_A) for every candidate."""
        arrays = self.arrays
        folded = self._media[:, past_face].dot(self._activation).reshape(len(self._media), -1)
        hidden = folded.T.dot(self._media)
        np.maximum(hidden, 0, out=hidden)
        return arrays["activation_out.weight"].dot(hidden) + arrays["activation_out.bias"]

    def _weights_for_buyer(self, buyer: Buyer) -> np.ndarray:
        """The first layer's weights for `_media`, whose row of ones takes the buyer and the bias."""
        vector = self.arrays["table"][self.vocabulary.of_buyer(buyer)].ravel()
        return np.vstack([self._for_candidate, vector @ self._for_buyer + self.arrays["first.bias"]])
