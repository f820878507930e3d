import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kgpop.models.device import Device
from kgpop.models.instances import Bags
from kgpop.models.q_learning import train_selector
from kgpop.models.ragged import offsets_of
from kgpop.models.selector import Episodes, Selector, deal, label_lists, reward

STATES, MISSES = [0.7, 0.2, 0.1], [0.3, 0.6, 0.1]  # relation 0 is, and is not, the likeliest


@pytest.mark.parametrize(
    ("previous", "current", "update", "terminal", "expected"),
    [
        pytest.param(MISSES, STATES, True, False, 0.7 - 0.3, id="takes a sentence"),
        pytest.param(MISSES, STATES, False, False, 0.3 - 0.7, id="passes one that states it"),
        pytest.param(STATES, MISSES, False, False, 0.0, id="passes one that does not"),
        pytest.param(MISSES, STATES, True, True, 0.7, id="ends on a new one that states it"),
        pytest.param(STATES, MISSES, True, True, 0.3 - 0.6, id="ends on a new one that does not"),
        pytest.param(STATES, MISSES, False, True, 0.7, id="ends on the old one, which states it"),
        pytest.param(MISSES, STATES, False, True, 0.3 - 0.6, id="ends on the old one, which does not"),
    ],
)
def test_each_reward_case(previous, current, update, terminal, expected):
    assert reward(*map(torch.tensor, (previous, current, 0, update, terminal))).item() == pytest.approx(expected)


def test_the_first_sentences_are_dealt_by_confidence_and_shared_when_they_run_out():
    probabilities = torch.tensor([[[0.5, 0.4, 0.1], [0.9, 0.1, 0.0]]]).repeat(2, 1, 1)
    episodes = Episodes(torch.zeros(2, 2, 20), probabilities, torch.tensor([2, 1]), torch.tensor([[0, 1], [0, 1]]))
    assert deal(episodes).tolist() == [[1, 0], [0, 0]]


@given(st.integers(0, 10**6))
def test_no_two_relations_take_one_sentence_where_the_bag_has_enough(seed):
    torch.manual_seed(seed)
    sizes, relations = torch.randint(3, 8, (6,)), torch.tensor([[0, 1, 2], [3, 1, -1]] * 3)
    episodes = Episodes(torch.randn(6, 7, 20), torch.randn(6, 7, 5).softmax(2), sizes, relations)
    chosen = deal(episodes)
    list(Selector(4, 5).walk(episodes, chosen, explore=0.5))
    for picks, own, size in zip(chosen, relations, sizes, strict=True):
        assert len(picks[own >= 0].unique()) == (own >= 0).sum() and picks[own >= 0].max() < size


def test_q_learning_picks_far_better_sentences_than_the_first():
    random = np.random.default_rng(0)
    offsets = offsets_of(random.integers(2, 7, 400))
    probabilities = random.dirichlet([0.4] * 3, offsets[-1]).astype(np.float32)
    vectors = random.normal(size=(offsets[-1], 20)).astype(np.float32)
    labels = random.integers(2, size=400)[:, None] == np.arange(2)
    torch.manual_seed(0)
    selector, relations = Selector(4, 3), label_lists(labels)
    train_selector(
        selector, Bags(None, offsets, labels, None), vectors, probabilities, steps=800, seed=0, device=Device()
    )
    picked = probabilities[selector.pick(vectors, probabilities, offsets, relations, Device()), relations].sum()
    best = np.take_along_axis(np.maximum.reduceat(probabilities, offsets[:-1]), relations, 1).sum()
    first = probabilities[offsets[:-1, None], relations].sum()
    assert picked > 0.9 * best > 1.4 * first
