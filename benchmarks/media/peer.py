"""torch-rechub's DIN, with the sizes of ours, on the same samples."""

from collections.abc import Sequence

import numpy as np
import torch
from torch_rechub.basic.activation import Dice
from torch_rechub.basic.features import SequenceFeature, SparseFeature
from torch_rechub.models.ranking import DIN

from waypost.learning.media.cases import Case
from waypost.learning.media.ledger import Ledger, number_labels
from waypost.learning.media.networks import ATTENTION, EMBEDDING, HIDDEN

Samples = dict[str, torch.Tensor]


class Peer:
    """With `plain`, ReLU takes the place of its batch normalisation and Dice, as in our network."""

    def __init__(self, ledger: Ledger, *, plain: bool) -> None:
        self.area = ledger.faces.groups[1]
        self.industry = number_labels(np.array([buyer.industry for buyer in ledger.buyers]))
        sizes = {"face": len(self.area) + 1, "area": self.area.max() + 1}
        self.network = DIN(
            features=[
                SparseFeature("advertiser", len(ledger.buyers), EMBEDDING),
                SparseFeature("industry", self.industry.max() + 1, EMBEDDING),
            ],
            history_features=[
                SequenceFeature(f"past_{name}", size, EMBEDDING, pooling="concat", shared_with=name)
                for name, size in sizes.items()
            ],
            target_features=[SparseFeature(name, size, EMBEDDING) for name, size in sizes.items()],
            mlp_params={"dims": list(HIDDEN)},
            attention_mlp_params={"dims": [ATTENTION]},
        )
        if plain:
            for layers in [each for each in self.network.modules() if isinstance(each, torch.nn.Sequential)]:
                for place, layer in enumerate(layers):
                    if isinstance(layer, Dice | torch.nn.BatchNorm1d):
                        layers[place] = (
                            torch.nn.ReLU(True) if isinstance(layer, Dice) else torch.nn.Identity()
                        )
        self.optimiser = torch.optim.Adam(self.network.parameters(), 0.01, fused=True)

    def samples(self, cases: Sequence[Case], choices: np.ndarray) -> Samples:
        """A row for each choice, padded only to the longest history. As in ours, a face stands once."""
        histories = [case.history for case in cases]
        longest = max(1, *map(len, histories))
        past = np.array([np.pad(each + 1, (0, longest - len(each))) for each in histories])
        past = np.repeat(past, choices.shape[1], axis=0)
        buyers = np.repeat([case.buyer for case in cases], choices.shape[1])
        columns = {
            "advertiser": buyers,
            "industry": self.industry[buyers],
            "face": choices.ravel() + 1,
            "area": self.area[choices.ravel()],
            "past_face": past,
            "past_area": np.append(0, self.area)[past],
        }
        return {name: torch.from_numpy(column) for name, column in columns.items()}

    def train(self, batches: Sequence[Samples], choices: int) -> None:
        self.network.train()
        for batch in batches:
            preferences = self.network(batch)
            labels = (torch.arange(len(preferences)) % choices == 0).float()
            self.optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy(preferences, labels).backward()
            self.optimiser.step()
        self.network.eval()

    @torch.inference_mode()
    def score(self, samples: Samples) -> None:
        self.network(samples)
