"""Named sets of choices, and the user's changes to them."""

import difflib
from dataclasses import fields
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from kgpop.bagfiles.entities import EntityCues
from kgpop.errors import InputError
from kgpop.models.encoding import NetworkConfig
from kgpop.models.training import TrainingConfig

_DEFAULT = {
    "entity_cues": "roles",
    "epochs": 6,
    "ccl": False,
    "word_dim": 118,
    "margin": 12,
    "heads": 4,
    "learning_rate": 0.003,
    "dropout": 0.2,
    "name_masking": 0.25,
    "veiling": 0.3,
    "bag_cap": 8,
}
# Table 3 of Song and Yang (2024), with six rounds over whole sentences and nothing that kgpop adds.
_PAPER = {
    "position_dim": 5,
    "relation_dim": 60,
    "sentence_dim": 60,
    "threshold": 0.018,
    "epsilon": 2.0,
    "heads": 4,
    "learning_rate": 0.0005,
    "dropout": 0.1,
    "batch_size": 45,
    "batch_unit": "bags",
    "rounds": 6,
    "convolution": False,
    "max_length": 100,
    "margin": 100,
    "scheduled": False,
    "hardest_na": False,
    "entity_cues": "names",
    "epochs": 12,
    "name_masking": 0.0,
    "veiling": 0.0,
    "bag_cap": 16,
}
PRESETS = frozendict[str, dict[str, Any]](default=_DEFAULT, paper=_PAPER)
_FOR_ENCODER: dict[str, dict[str, Any]] = {
    "cnn": {"sentence_dim": 230, "dropout": 0.5},
    "pcnn": {"sentence_dim": 690, "dropout": 0.5},
    "transformer": {
        "sentence_dim": 256,
        "epochs": 1,
        "margin": 8,
        "name_masking": 0.35,
        "batch_size": 64,
        "batch_unit": "instances",
        "learning_rate": 0.001,
    },
}
_NETWORK = {field.name for field in fields(NetworkConfig)} - {"classes", "cues", "input_dim"}
_TRAINING = {field.name for field in fields(TrainingConfig)}
OPTIONS = sorted({*_NETWORK, *_TRAINING, "entity_cues"})


class Choices(NamedTuple):
    network: NetworkConfig  # still without the sizes that the data decides
    training: TrainingConfig
    entity_cues: EntityCues


def choose(preset: str, options: dict[str, Any]) -> Choices:
    """The preset, then what the chosen encoder needs, then the options."""
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Use {' or '.join(PRESETS)}.")
    for name in options.keys() - OPTIONS:
        close = difflib.get_close_matches(name, OPTIONS, n=1)
        raise InputError(
            f"There is no option {name!r}. " + (f"Did you mean {close[0]!r}?" if close else "See the docs.")
        )
    chosen = PRESETS[preset] | _FOR_ENCODER.get(options.get("encoder", ""), {}) | options
    network, training = ({name: chosen[name] for name in names & chosen.keys()} for names in (_NETWORK, _TRAINING))
    try:
        choices = TypeAdapter(Choices).validate_python(
            (network | {"classes": 0, "cues": 0}, training, chosen["entity_cues"])
        )
    except ValidationError as error:
        problem = error.errors()[0]
        name = problem["loc"][-1] if isinstance(problem["loc"][-1], str) else "entity_cues"
        raise InputError(f"The option {name} cannot be {problem['input']!r}: {problem['msg']}.") from None
    for name, value in (vars(choices.network) | vars(choices.training)).items():
        if (
            name in options
            and not isinstance(value, str)
            and value < (type(value) is int and name not in ("seed", "margin"))
        ):
            raise InputError(f"The option {name} cannot be {value}: it is too small.")
    return choices
