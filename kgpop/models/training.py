"""Train an extractor on bags, whatever its encoder and bag method. For MLNRNN the loss is equations 24 and 28."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from kgpop.models import momil
from kgpop.models.checkpoint import Checkpoint
from kgpop.models.device import Device
from kgpop.models.extractor import Extractor
from kgpop.models.instances import Bags, veil
from kgpop.models.optimiser import Optimiser
from kgpop.models.q_learning import select_sentences
from kgpop.models.ragged import padded, shuffled_batches
from kgpop.models.selector import Selector
from kgpop.progress import logger

_FILL_TO = 16  # the CPU's bfloat16 kernels are compiled anew for each shape, so batches come in few sizes


@dataclass(frozen=True)
class TrainingConfig:
    epochs: int = 3
    patience: int = 3  # epochs without a better validation score
    batch_size: int = 256
    batch_unit: Literal["instances", "bags"] = "instances"
    bag_cap: int = 4  # instances drawn from a bag in each epoch
    learning_rate: float = 0.004
    pretrained_rate: float = 0.0002  # for a transformer's own weights
    scheduled: bool = True  # whether the rates warm up and fall
    ccl: bool = True
    epsilon: float = 2.0  # of eq. 25
    hardest_na: bool = True  # whether MOMIL seeds an NA bag with its least NA instance, or its most
    name_masking: float = 0.5  # how often an entity's words are hidden
    veiling: float = 0.35  # how often its KB types are
    seed: int = 0


def train_extractor(
    model: Extractor,
    bags: Bags,
    words: np.ndarray,
    config: TrainingConfig,
    device: Device,
    *,
    validate: Callable[[], float] = lambda: 0.0,
    checkpoint: Path | None = None,
) -> list[float]:
    """Train, keep the weights of the last epoch that `validate` scores highest, and return each epoch's score.

    With the bag method rl, the first epoch reads every sentence, and each later one those that the selector picks.
    """
    method, table = model.config.bag_method, device.tensor(words)
    selector = Selector(model.config.sentence_dim, model.config.classes)
    networks = nn.ModuleDict({"extractor": model, "selector": selector}).to(device.name)
    optimiser = Optimiser(model, _groups(model, config), scheduled=config.scheduled)
    state = Checkpoint(networks, optimiser, checkpoint)
    state.resume()
    while (epoch := len(state.scores)) < config.epochs and state.epochs_since_best < config.patience:
        random = np.random.default_rng([config.seed, epoch])
        torch.manual_seed(random.integers(2**31))
        taught = bags.shuffled(random).take(np.arange(len(bags)), cap=config.bag_cap)
        if method == "rl" and epoch:
            taught = select_sentences(model, selector, bags, taught, words, random, device)
        elif method in ("none", "rl"):
            taught = taught.apart()
        loss = partial(_batch_loss, model, taught, table, config, random, device)
        span = epoch / config.epochs, (epoch + 1) / config.epochs
        optimiser.run(_batches(model, taught, config, random), loss, name=f"train epoch {epoch + 1}", span=span)
        state.end_epoch(validate())
        if state.scores[-1]:
            logger.info(f"epoch {epoch + 1}: {state.scores[-1]:.4f} on the validation set")
    networks.load_state_dict(state.best)
    return state.scores


def bag_loss(
    model: Extractor, vectors: Tensor, bags: Bags, config: TrainingConfig, progress: float, device: Device
) -> Tensor:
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
    weights = model.weigh(members, real, device.tensor(label[:, None]), hardest_na=config.hardest_na)
    pooled = (weights @ members)[:, 0]
    if not (config.ccl and model.config.bag_method == "momil"):
        return cross_entropy(pooled)
    probe = pooled.detach().requires_grad_()
    (gradients,) = torch.autograd.grad(cross_entropy(probe), probe)
    claims = torch.zeros(len(vectors), device=device.name).index_add(0, rows.flatten(), weights.detach().flatten())
    contrast = momil.contrastive_loss(members, real & (claims[rows] == 0), pooled, gradients, config.epsilon)
    return cross_entropy(pooled) + momil.contrastive_weight(progress) * contrast


def _batch_loss(
    model: Extractor,
    bags: Bags,
    table: Tensor,
    config: TrainingConfig,
    random: np.random.Generator,
    device: Device,
    chosen: np.ndarray,
    progress: float,
) -> Tensor:
    some = bags.take(chosen)
    size = -(-len(some.instances) // _FILL_TO) * _FILL_TO
    instances = some.instances.take(np.arange(size) % len(some.instances))
    instances = replace(instances, cues=veil(instances.cues, random.random((size, 2)) < config.veiling))
    batch = model.batch(instances, model.windows(instances), table, device)
    masked = (batch.inside & device.tensor(random.random((size, 1, 2)) < config.name_masking)).any(2)
    with device.autocast():
        vectors = model.encoder(batch._replace(words=batch.words * ~masked[..., None])).sentence
    return bag_loss(model, vectors, some, config, progress, device)


def _batches(model: Extractor, bags: Bags, config: TrainingConfig, random: np.random.Generator) -> list[np.ndarray]:
    longest = np.maximum.reduceat(model.windows(bags.instances).length, bags.offsets[:-1])
    if config.batch_unit == "bags":
        return shuffled_batches(longest, config.batch_size, random)
    return shuffled_batches(longest, max(1, config.batch_size - config.bag_cap), random, bags.sizes)


def _groups(model: Extractor, config: TrainingConfig) -> list[dict[str, Any]]:
    rates: dict[float, list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            rate = config.pretrained_rate if ".pretrained." in name else config.learning_rate
            rates.setdefault(rate, []).append(parameter)
    return [{"params": parameters, "lr": rate} for rate, parameters in rates.items()]
