"""The fast forms, held to the paper's equations written out plainly."""

import numpy as np
import pytest
import torch

from waypost.learning.media.networks import MEDIUM
from waypost.learning.media.scoring import Scorer
from waypost.learning.media.terms import situations
from waypost.learning.media.training import FORMS, fitted, log_loss, softmax_loss


def plain_din(arrays, buyer_rows, past_rows, candidate_rows):
    """One logit, with a history entry for each booking and the outer product spelled out."""
    table, unit = arrays["table"], arrays["activation"]
    layer = np.vstack([unit[:-1, -1], unit[-1, :-1], unit[:-1, :-1].reshape(MEDIUM**2, -1)])
    candidate, interest = table[candidate_rows].ravel(), np.zeros(MEDIUM)
    for rows in past_rows:
        past = table[rows].ravel()
        inputs = np.concatenate([past, candidate, np.outer(past, candidate).ravel()])
        hidden = np.maximum(inputs @ layer + unit[-1, -1], 0)
        interest += (arrays["activation_out.weight"] @ hidden + arrays["activation_out.bias"]) * past
    hidden = np.concatenate([table[buyer_rows].ravel(), interest, candidate])
    for name in ("first", "second"):
        hidden = np.maximum(arrays[f"{name}.weight"] @ hidden + arrays[f"{name}.bias"], 0)
    return (arrays["last.weight"] @ hidden + arrays["last.bias"])[0]


def test_the_papers_network_is_equation_1_and_a_perceptron(ledger, cases):
    fit, _ = fitted(FORMS["paper"], ledger, cases, epochs=2)
    some, arrays = cases[::50], fit.model().arrays
    choices = np.array([case.choices[:5] for case in some])
    expected = [
        [
            plain_din(
                arrays,
                fit.buyer_rows[case.buyer],
                fit.face_rows[
                    ledger.face[(ledger.buyer == case.buyer) & (ledger.day < ledger.day[case.row])]
                ],
                fit.face_rows[face],
            )
            for face in faces
        ]
        for case, faces in zip(some, choices, strict=True)
    ]

    assert any(case.times_booked.max(initial=0) > 1 for case in some) and not len(some[0].history)
    np.testing.assert_allclose(fit.network(fit.batch(some, choices)).detach(), expected, atol=1e-4)


def test_the_log_loss_is_equation_2():
    preferences = torch.tensor([[0.9, 0.2, 0.4], [0.5, 0.1, 0.7]])

    assert log_loss(preferences.logit()).item() == pytest.approx(
        -np.log([0.9, 0.8, 0.6, 0.5, 0.9, 0.3]).mean()
    )


def test_a_face_that_was_taken_is_no_part_of_the_softmax():
    logits = torch.tensor([[1.0, 0.0, 9.0]], requires_grad=True)
    loss = softmax_loss(logits, torch.tensor([[1.0, 3.0, 0.0]]))
    loss.backward()

    assert loss.item() == pytest.approx(-np.log(np.e / (np.e + 3)))
    assert logits.grad[0, 2] == 0


@pytest.mark.parametrize("form", FORMS)
def test_each_form_learns_and_ranks_as_it_was_trained(form, ledger, cases):
    fit, losses = fitted(FORMS[form], ledger, cases, epochs=3)
    some, rank = cases[::40], fit.ranker()
    trained = fit.network.eval()(fit.batch(some, np.array([case.choices for case in some]))).detach()
    asked = situations(ledger, [case.row for case in some])
    served = [rank(situation)[case.choices] for case, (_, situation) in zip(some, asked, strict=True)]

    assert losses[-1] < losses[0]
    np.testing.assert_allclose(served, trained, atol=1e-4)


def test_a_small_cache_stays_small_and_changes_no_score(ledger, cases):
    model = fitted(FORMS["paper"], ledger, cases, epochs=1)[0].model()
    roomy, tight = Scorer(model, ledger.faces), Scorer(model, ledger.faces, cache_bytes=3 * 4 * 30)

    for _, situation in situations(ledger, range(400, 440)):
        np.testing.assert_array_equal(tight.scores(situation), roomy.scores(situation))
    assert tight.activation_weights.cache_info().currsize == 3
    assert roomy.activation_weights.cache_info().currsize > 3
