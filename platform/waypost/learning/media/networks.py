"""The Deep Interest Network, and the two networks that the paper compares it with. Each gives logits."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding, pad

from waypost.learning.media.terms import PRIOR_WEIGHTS

EMBEDDING, ATTENTION, HIDDEN = 8, 36, (64, 32)
MEDIUM = 2 * EMBEDDING


class Batch(NamedTuple):
    """Faces and buyers come as rows of the embedding table. Histories lie end to end, with no padding."""

    buyers: Tensor
    """(cases, 2): advertiser and industry."""
    choices: Tensor
    """(cases, choices, fields), the booked face first."""
    history: Tensor
    """(past, fields)"""
    owner: Tensor
    """(past,) the case that each past face belongs to."""
    weight: Tensor
    """(past,) a face that was booked several times stands once, and weighs more."""
    terms: Tensor | None = None
    """(cases, choices, TERMS)"""
    novelty: Tensor | None = None


class Network(nn.Module):
    def __init__(self, words: int, inputs: int, width: int = EMBEDDING) -> None:
        super().__init__()
        self.table = nn.Parameter(pad(0.1 * torch.randn(words - 1, width), (0, 0, 1, 0)))
        self.first = nn.Linear(inputs, HIDDEN[0])
        self.second = nn.Linear(*HIDDEN)
        self.last = nn.Linear(HIDDEN[1], 1)

    def embed(self, rows: Tensor) -> Tensor:
        return embedding(rows, self.table, padding_idx=0)

    def perceptron(self, inputs: Tensor) -> Tensor:
        return self.last(self.second(self.first(inputs).relu_()).relu_()).squeeze(-1)


class DIN(Network):
    def __init__(self, words: int) -> None:
        super().__init__(words, 3 * MEDIUM)
        # With a 1 after each vector, one outer product holds the unit's three inputs and its bias.
        self.activation = nn.Parameter(torch.randn(MEDIUM + 1, MEDIUM + 1, ATTENTION) / MEDIUM)
        self.activation_out = nn.Linear(ATTENTION, 1)

    def media(self, rows: Tensor) -> Tensor:
        """A face's own embedding, beside the sum of its area's and its attributes'."""
        vectors = self.embed(rows)
        if rows.shape[-1] == 2:
            return vectors.flatten(-2)
        return torch.cat([vectors[..., 0, :], vectors[..., 1:, :].sum(-2)], -1)

    def activation_weights(self, past: Tensor, candidates: Tensor) -> Tensor:
        """a(e_j, v_A) as (past, choices, 1). A past face's half of the product serves all its candidates."""
        folded = (pad(past, (0, 1), value=1.0) @ self.activation.flatten(1)).unflatten(1, (-1, ATTENTION))
        return self.activation_out(torch.bmm(pad(candidates, (0, 1), value=1.0), folded).relu_())

    def inputs(self, batch: Batch) -> Tensor:
        past, candidates = self.media(batch.history), self.media(batch.choices)
        weights = self.activation_weights(past, candidates.index_select(0, batch.owner))
        weighted = weights * (batch.weight[:, None] * past)[:, None]
        interest = torch.zeros_like(candidates).index_add_(0, batch.owner, weighted)  # equation 1
        buyers = self.embed(batch.buyers).flatten(1)[:, None].expand_as(candidates)
        return torch.cat([buyers, interest, candidates], -1)

    def forward(self, batch: Batch) -> Tensor:
        return self.perceptron(self.inputs(batch))


class CountingDIN(DIN):
    """The default: the DIN corrects a linear term of counts, whose weights shift as a history grows."""

    def __init__(self, words: int) -> None:
        super().__init__(words)
        self.term_weights = nn.Parameter(torch.zeros(2, len(PRIOR_WEIGHTS)))
        self.term_weights.data[0] = torch.from_numpy(PRIOR_WEIGHTS)
        nn.init.zeros_(self.last.weight)

    def linear_term(self, terms: Tensor, novelty: Tensor) -> Tensor:
        weights = self.term_weights[0] + novelty[:, None] * self.term_weights[1]
        return torch.bmm(terms, weights[..., None]).squeeze(-1)

    def forward(self, batch: Batch) -> Tensor:
        assert batch.terms is not None and batch.novelty is not None
        counts = self.linear_term(batch.terms, batch.novelty)
        if self.training:
            # Hiding some faces' ids teaches it to score a face that is added later.
            choices = batch.choices.clone()
            choices[..., 0] *= torch.rand(choices.shape[:2]) > 0.2
            batch = batch._replace(choices=choices)
        inputs = self.inputs(batch)
        kept = dropout(torch.ones_like(inputs[:, :1]), 0.3, self.training)
        return self.perceptron(inputs * kept) + counts


class NCF(Network):
    """He et al. 2017: a factorisation and a perceptron, each with its own half of the ids' embeddings."""

    def __init__(self, words: int) -> None:
        super().__init__(words, 2 * EMBEDDING, width=2 * EMBEDDING)
        self.factorisation = nn.Linear(EMBEDDING, 1, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        faces = self.embed(batch.choices[..., 0])
        buyers = self.embed(batch.buyers[:, :1]).expand_as(faces)
        shallow = self.factorisation((buyers * faces)[..., :EMBEDDING]).squeeze(-1)
        return shallow + self.perceptron(torch.cat([buyers[..., EMBEDDING:], faces[..., EMBEDDING:]], -1))


class DeepFM(Network):
    """Guo et al. 2017, over advertiser, industry, face and area. An embedding ends with its linear weight."""

    def __init__(self, words: int) -> None:
        super().__init__(words, 4 * EMBEDDING, width=EMBEDDING + 1)

    def forward(self, batch: Batch) -> Tensor:
        fields = self.embed(torch.cat([batch.buyers[:, None].expand_as(batch.choices), batch.choices], -1))
        vectors, linear = fields[..., :-1], fields[..., -1].sum(-1)
        pairwise = (vectors.sum(-2).square() - vectors.square().sum(-2)).sum(-1) / 2
        return linear + pairwise + self.perceptron(vectors.flatten(-2))
