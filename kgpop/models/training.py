"""Train MLNRNN on bags: equations 24 and 28."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from kgpop.models import momil
from kgpop.models.device import Device
from kgpop.models.instances import Bags, veil
from kgpop.models.mlnrnn import Mlnrnn
from kgpop.models.optimiser import optimise
from kgpop.models.ragged import padded, shuffled_batches


@dataclass(frozen=True)
class TrainingConfig:
    epochs: int = 3
    batch_instances: int = 256
    bag_cap: int = 4
    learning_rate: float = 0.004
    epsilon: float = 2.0  # of eq. 25
    name_masking: float = 0.5  # how often an entity's words are hidden
    veiling: float = 0.35  # how often its KB types are
    seed: int = 0


def train_mlnrnn(model: Mlnrnn, bags: Bags, words: np.ndarray, config: TrainingConfig, device: Device) -> None:
    random, table = np.random.default_rng(config.seed), device.tensor(words)
    model.to(device.name)
    longest = np.maximum.reduceat(model.windows(bags.instances).length, bags.offsets[:-1])
    costs, budget = np.minimum(bags.sizes, config.bag_cap), config.batch_instances - config.bag_cap
    batches = [batch for _ in range(config.epochs) for batch in shuffled_batches(longest, budget, random, costs)]

    def loss(chosen: np.ndarray, progress: float) -> Tensor:
        some = bags.take(chosen, cap=config.bag_cap)
        # Every batch is filled to one size, since the CPU's bfloat16 kernels are compiled anew for each shape.
        shape = (config.batch_instances, 2)
        instances = some.instances.take(np.arange(config.batch_instances) % len(some.instances))
        instances = replace(instances, cues=veil(instances.cues, random.random(shape) < config.veiling))
        batch = model.batch(instances, model.windows(instances), table, device)
        masked = ((batch.distances == 0) & device.tensor(random.random(shape) < config.name_masking)[:, None]).any(2)
        with device.autocast():
            vectors = model.encoder(batch._replace(words=batch.words * ~masked[..., None])).sentence
        return bag_loss(model, vectors, some, momil.contrastive_weight(progress), config.epsilon, device)

    optimise(model, [{"params": model.parameters(), "lr": config.learning_rate}], batches, loss, name="train MLNRNN")


def bag_loss(model: Mlnrnn, vectors: Tensor, bags: Bags, ccl: float, epsilon: float, device: Device) -> Tensor:
    """Eq. 28. A bag is pooled once for each of its labels, or once for NA.

    Absent is not false: an NA bag is also credited with each relation, as far as the KB does not deny it.
    """
    is_na = ~bags.labels.any(1, keepdims=True)
    bag, label = np.nonzero(np.hstack([bags.labels, is_na]))
    credited = np.where(is_na, np.hstack([1 - bags.denials, is_na]), 0)[bag]
    credited[np.arange(len(bag)), label] = 1
    credit = device.tensor(credited.astype(np.float32))
    rows, real = map(device.tensor, padded(bags.offsets[bag], bags.sizes[bag]))

    def cross_entropy(pooled: Tensor) -> Tensor:
        return -(model.classify(pooled) * credit).sum(1).clamp(min=1e-9).log().mean()

    members = vectors[rows]
    with torch.no_grad():
        true = momil.true_instances(model.classify(members), real, device.tensor(label[:, None]), model.threshold)
    pooled = (momil.instance_weights(members, true) @ members)[:, 0]
    probe = pooled.detach().requires_grad_()
    (gradients,) = torch.autograd.grad(cross_entropy(probe), probe)
    claims = torch.zeros(len(vectors), device=device.name).index_add(0, rows.flatten(), true.flatten().float())
    false = real & (claims[rows] == 0)
    return cross_entropy(pooled) + ccl * momil.contrastive_loss(members, false, pooled, gradients, epsilon)
