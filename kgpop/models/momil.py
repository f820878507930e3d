"""MOMIL, multi-objective multi-instance learning, and CCL, its cross-level contrastive loss: equations 19 to 28.

Shapes: G bags, K instances in the largest, C classes, d the width of a sentence vector.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F


def js_divergence(probabilities: Tensor) -> Tensor:
    """Eq. 19, 20: the Jensen-Shannon divergence in bits between each two instances. [G, K, C] -> [G, K, K]."""
    own = torch.special.entr(probabilities).sum(2)
    mixed = torch.special.entr((probabilities[:, :, None] + probabilities[:, None]) / 2).sum(3)
    return (mixed - (own[:, :, None] + own[:, None]) / 2) / math.log(2)


def components(probabilities: Tensor, real: Tensor, threshold: float) -> Tensor:
    """Algorithm 1 for every seed at once: row i marks the instances that its queue reaches from i. [G, K, K]."""
    size = real.shape[1]
    near = (js_divergence(probabilities) < threshold) & real[:, None] & real[:, :, None]
    reached = near | torch.eye(size, dtype=torch.bool, device=real.device)
    for _ in range((size - 1).bit_length()):
        reached = reached.float() @ reached.float() > 0
    return reached


def instance_weights(vectors: Tensor, true: Tensor) -> Tensor:
    """Eq. 21 and its softmax, for S sets of true instances in each bag. [G, K, d], [G, S, K] -> [G, S, K]."""
    unit = F.normalize(vectors, dim=2)
    cosines = unit @ unit.transpose(1, 2) * (1 - torch.eye(vectors.shape[1], device=vectors.device))
    return (true.float() @ cosines).masked_fill(~true, -torch.inf).softmax(2)


def seeds(probabilities: Tensor, real: Tensor, classes: Tensor, *, hardest_na: bool) -> Tensor:
    """For each of a bag's `classes` [G, S], the instance that scores it highest. [G, S].

    NA, the last class, holds only if no instance states a relation, so `hardest_na` takes the one that scores it least.
    """
    size, na = real.shape[1], probabilities.shape[2] - 1
    scores = probabilities.transpose(1, 2).gather(1, classes[..., None].expand(-1, -1, size))
    scores = torch.where((classes[..., None] == na) & hardest_na, 1 - scores, scores)
    return scores.masked_fill(~real[:, None], -1).argmax(2)


def true_instances(probabilities: Tensor, real: Tensor, seeds: Tensor, threshold: float) -> Tensor:
    """Algorithm 1 from each of a bag's `seeds` [G, S]. [G, S, K]."""
    return components(probabilities, real, threshold).gather(1, seeds[..., None].expand(-1, -1, real.shape[1]))


def contrastive_loss(vectors: Tensor, false: Tensor, bags: Tensor, gradients: Tensor, epsilon: float) -> Tensor:
    """Eq. 25, 26, averaged over the false instances as in eq. 28.

    `vectors` [G, K, d] has its `false` [G, K] instances pulled to their perturbed selves, and pushed from the other
    `bags` [G, d]. `gradients` [G, d] is that of the classification loss at each bag's vector.
    """
    unit = F.normalize(vectors, dim=2)
    perturbed = vectors + epsilon * F.normalize(gradients.detach(), dim=1, eps=1e-30)[:, None]
    positive = (unit * F.normalize(perturbed, dim=2)).sum(2)
    others = 1 - torch.eye(len(bags), device=bags.device)
    negative = ((unit @ F.normalize(bags, dim=1).T).exp() * others[:, None]).sum(2)
    return (((positive.exp() + negative).log() - positive) * false).sum() / false.sum().clamp(min=1)


def contrastive_weight(progress: float) -> float:
    """Eq. 27, with s running from 0 to 5 as `progress` runs from 0 to 1."""
    return 2 / (1 + math.exp(-5 * progress)) - 1
