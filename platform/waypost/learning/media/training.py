"""Fitting a network to cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from waypost.learning.media.cases import Case, draw_negatives
from waypost.learning.media.ledger import FACE_FIELDS, Ledger
from waypost.learning.media.networks import DIN, NCF, Batch, CountingDIN, DeepFM, Network
from waypost.learning.media.rules import Ranker
from waypost.learning.media.scoring import Model, Scorer, history_weights
from waypost.learning.media.terms import Situation
from waypost.learning.media.vocabulary import Vocabulary

BATCH_CASES = 64
PATIENCE = 4
TERM_PENALTY = 2


@dataclass(frozen=True)
class Form:
    network: type[DIN | NCF | DeepFM]
    sampler: str = ""
    """"ns" or "rs" for log loss on sampled negatives; empty for a softmax over the free faces."""
    face_fields: tuple[str, ...] = ("face", "area")
    buyer_fields: tuple[str, ...] = ("advertiser", "industry")
    learning_rate: float = 0.01
    weight_decay: float = 0.0
    most_epochs: int = 30


FORMS = {
    "default": Form(CountingDIN, "", FACE_FIELDS, ("industry",), 0.002, weight_decay=0.1, most_epochs=12),
    "paper": Form(DIN, "ns"),
    "din_rs": Form(DIN, "rs"),
    "ncf_ns": Form(NCF, "ns"),
    "ncf_rs": Form(NCF, "rs"),
    "deepfm_ns": Form(DeepFM, "ns"),
    "deepfm_rs": Form(DeepFM, "rs"),
}


def log_loss(logits: Tensor) -> Tensor:
    """Equation 2, where the first of each case's choices was booked."""
    labels = torch.zeros_like(logits)
    labels[:, 0] = 1
    return binary_cross_entropy_with_logits(logits, labels)


def softmax_loss(logits: Tensor, stands_for: Tensor) -> Tensor:
    """A face that was taken stands for none, so not choosing it says nothing about it."""
    return -(logits + stands_for.log()).log_softmax(1)[:, 0].mean()


class Fit:
    """A network and the cases that it learns from."""

    def __init__(self, form: Form, ledger: Ledger, cases: Sequence[Case], seed: int = 0) -> None:
        torch.manual_seed(seed)
        self.form, self.ledger, self.cases, self.random = form, ledger, cases, np.random.default_rng(seed)
        seen = ledger.only(np.array([case.row for case in cases]))
        self.vocabulary = Vocabulary.of(seen, form.face_fields + form.buyer_fields)
        self.face_rows = self.vocabulary.of_faces(ledger.faces)[:, : len(form.face_fields)].copy()
        self.buyer_rows = np.array([self.vocabulary.of_buyer(buyer) for buyer in ledger.buyers])
        self.network: Network = form.network(len(self.vocabulary))
        if isinstance(self.network, CountingDIN):
            self._fit_terms(self.network)
        self.optimiser = torch.optim.AdamW(
            [weights for weights in self.network.parameters() if weights.requires_grad],
            form.learning_rate,
            weight_decay=form.weight_decay,
            fused=True,
        )

    def epochs(self, count: int) -> Iterator[float]:
        """Train, giving each epoch's mean loss. Negatives are drawn afresh for each."""
        choices = self._choices(count)
        for epoch in range(count):
            self.network.train()
            order, losses = self.random.permutation(len(self.cases)), []
            for rows in np.split(order, range(BATCH_CASES, len(order), BATCH_CASES)):
                cases = [self.cases[row] for row in rows]
                logits = self.network(self.batch(cases, choices[rows, epoch]))
                loss = (
                    log_loss(logits)
                    if self.form.sampler
                    else softmax_loss(logits, _stack(cases, "stands_for"))
                )
                self.optimiser.zero_grad()
                loss.backward()
                self.optimiser.step()
                losses.append(loss.item())
            yield float(np.mean(losses))

    def batch(self, cases: Sequence[Case], choices: np.ndarray) -> Batch:
        counting = isinstance(self.network, CountingDIN)
        weights = [history_weights(case.times_booked, case.novelty, counting) for case in cases]
        batch = Batch(
            buyers=torch.from_numpy(self.buyer_rows[[case.buyer for case in cases]]),
            choices=torch.from_numpy(self.face_rows[choices]),
            history=torch.from_numpy(self.face_rows[np.concatenate([case.history for case in cases])]),
            owner=torch.from_numpy(np.repeat(np.arange(len(cases)), [len(each) for each in weights])),
            weight=torch.from_numpy(np.concatenate(weights, dtype=np.float32)),
        )
        return (
            batch._replace(terms=_stack(cases, "terms"), novelty=_stack(cases, "novelty"))
            if counting
            else batch
        )

    @torch.no_grad()
    def quality(self, cases: Sequence[Case]) -> float:
        """On unseen cases: the softmax's log likelihood or, for a sampler, the mean reciprocal rank."""
        parts = (cases[start : start + BATCH_CASES] for start in range(0, len(cases), BATCH_CASES))
        batches = (self.batch(part, np.array([case.choices for case in part])) for part in parts)
        logits = torch.cat([*map(self.network.eval(), batches)])
        stands_for = _stack(cases, "stands_for")
        if not self.form.sampler:
            return -softmax_loss(logits, stands_for).item()
        return (1 / ((logits >= logits[:, :1]) * stands_for).sum(1)).mean().item()

    def model(self) -> Model:
        arrays = {name: weights.numpy().copy() for name, weights in self.network.state_dict().items()}
        return Model(arrays, list(self.vocabulary.rows))

    def ranker(self) -> Ranker:
        """A DIN ranks through the code that serves it."""
        if isinstance(self.network, DIN):
            return Scorer(self.model(), self.ledger.faces).scores
        every_face, nothing = torch.from_numpy(self.face_rows)[None], torch.empty(0)

        @torch.no_grad()
        def rank(situation: Situation) -> np.ndarray:
            buyers = torch.tensor([self.vocabulary.of_buyer(situation.buyer)])
            return self.network(Batch(buyers, every_face, nothing, nothing, nothing))[0].numpy()

        return rank

    def _choices(self, epochs: int) -> np.ndarray:
        """(cases, epochs, choices)"""
        fixed = np.array([case.choices for case in self.cases])[:, None]
        fixed = np.broadcast_to(fixed, (len(fixed), epochs, fixed.shape[2]))
        if not self.form.sampler:
            return fixed
        negatives = [draw_negatives(case, self.form.sampler, epochs, self.random) for case in self.cases]
        return np.concatenate([fixed[..., :1], negatives], axis=2)

    def _fit_terms(self, network: CountingDIN) -> None:
        """The linear term alone is convex, so it is solved first. The DIN then learns what it leaves."""
        terms, novelty, stands_for = (_stack(self.cases, name) for name in ("terms", "novelty", "stands_for"))
        prior = network.term_weights.detach().clone()
        optimiser = torch.optim.LBFGS([network.term_weights], max_iter=60, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            penalty = TERM_PENALTY * (network.term_weights - prior).square().sum() / len(terms)
            total = softmax_loss(network.linear_term(terms, novelty), stands_for) + penalty
            total.backward()
            return total.detach()

        optimiser.step(loss)
        network.term_weights.requires_grad_(False)


def choose_epochs(form: Form, ledger: Ledger, earlier: Sequence[Case], later: Sequence[Case]) -> int:
    """How long to train on the earlier cases to do best on the later ones."""
    fit, qualities = Fit(form, ledger, earlier), []
    for _ in fit.epochs(form.most_epochs):
        qualities.append(fit.quality(later))
        if len(qualities) - np.argmax(qualities) > PATIENCE:
            break
    return int(np.argmax(qualities)) + 1


def fitted(
    form: Form, ledger: Ledger, cases: Sequence[Case], epochs: int, seed: int = 0
) -> tuple[Fit, list[float]]:
    fit = Fit(form, ledger, cases, seed)
    return fit, list(fit.epochs(epochs))


def _stack(cases: Sequence[Case], name: str) -> Tensor:
    return torch.from_numpy(np.array([getattr(case, name) for case in cases], np.float32))
