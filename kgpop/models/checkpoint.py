"""How far a training has come, in one safetensors file, from which it resumes as if it had never stopped."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from kgpop.models.optimiser import Optimiser


@dataclass
class Checkpoint:
    network: nn.Module
    optimiser: Optimiser
    path: Path | None
    scores: list[float] = field(default_factory=list)  # on the validation set, after each epoch
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights after the best epoch

    @property
    def epochs_since_best(self) -> int:
        return self.scores[::-1].index(max(self.scores)) if self.scores else 0

    def resume(self) -> None:
        if not (self.path and self.path.exists()):
            return
        with safe_open(self.path, "pt") as file:
            self.scores = json.loads(file.metadata()["scores"])
        parts: dict[str, dict[str, Tensor]] = {"now": {}, "best": {}, "optimiser": {}}
        for name, value in load_file(self.path).items():
            part, _, rest = name.partition(".")
            parts[part][rest] = value
        self.network.load_state_dict(parts["now"])
        self.optimiser.restore(parts["optimiser"])
        self.best = parts["best"]

    def end_epoch(self, score: float) -> None:
        self.scores.append(score)
        if not self.epochs_since_best:
            self.best = _copied(self.network.state_dict())
        if self.path:
            parts = {"now": self.network.state_dict(), "best": self.best, "optimiser": self.optimiser.state()}
            tensors = {f"{part}.{name}": value for part, state in parts.items() for name, value in state.items()}
            partial = self.path.with_suffix(".partial")
            save_file(_copied(tensors), partial, {"scores": json.dumps(self.scores)})
            partial.replace(self.path)


def _copied(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: value.detach().to("cpu", copy=True).contiguous() for name, value in tensors.items()}
