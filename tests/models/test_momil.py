import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from kgpop.models import momil


def algorithm_1(probabilities, label, threshold):
    seed = int(probabilities[:, label].argmax() if label < 2 else probabilities[:, label].argmin())  # 2 is NA
    true, queue = {seed}, [seed]
    while queue:
        current = queue.pop(0)
        for other in set(range(len(probabilities))) - true:
            if jensenshannon(probabilities[current], probabilities[other], base=2) ** 2 < threshold:
                true.add(other)
                queue.append(other)
    return true


@given(st.integers(0, 10**6), st.sampled_from([0.005, 0.018, 0.1]))
def test_batched_assignment_equals_algorithm_1(seed, threshold):
    random = np.random.default_rng(seed)
    probabilities, sizes = random.dirichlet([3, 3, 3], (5, 9)), random.integers(1, 10, 5)
    real = torch.arange(9) < torch.tensor(sizes)[:, None]
    seeds = momil.seeds(torch.tensor(probabilities), real, torch.arange(3).expand(5, -1), hardest_na=True)
    found = momil.true_instances(torch.tensor(probabilities), real, seeds, threshold)
    for bag, size in enumerate(sizes):
        for label in range(3):
            assert set(np.flatnonzero(found[bag, label])) == algorithm_1(probabilities[bag, :size], label, threshold)


def test_weights_follow_equation_21():
    vectors = torch.tensor([[[2.0, 0.0], [0.0, 3.0], [1.0, 1.0], [5.0, 0.0]]])
    weights = momil.instance_weights(vectors, torch.tensor([[[True, True, True, False]]]))
    e = np.exp([0.5**0.5, 0.5**0.5, 2 * 0.5**0.5])
    assert weights[0, 0].tolist() == pytest.approx([*(e / e.sum()), 0])


def test_the_contrastive_loss_follows_equations_25_and_26():
    vectors = torch.tensor([[[1.0, 0.0], [3.0, 4.0]], [[0.0, 1.0], [9.0, 9.0]]])
    false = torch.tensor([[False, True], [False, False]])
    gradients = torch.tensor([[0.5, 0.0], [0.0, 1.0]])
    loss = momil.contrastive_loss(vectors, false, vectors[:, 0], gradients, epsilon=2.0)
    positive, negative = (3 * 5 + 4 * 4) / (5 * math.hypot(5, 4)), 4 / 5  # (3, 4) against (5, 4) and (0, 1)
    assert loss.item() == pytest.approx(-math.log(math.exp(positive) / (math.exp(positive) + math.exp(negative))))


def test_the_contrastive_weight_follows_equation_27():
    assert [momil.contrastive_weight(p) for p in (0, 0.2, 1)] == pytest.approx([0, 0.46212, 0.98661], abs=1e-5)
