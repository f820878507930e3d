"""The trained networks, and their files in a model folder: safetensors and JSON only, so loading runs no code."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors.torch import load, save
from torch import Tensor, nn

from kgpop.bags.relations import Relation
from kgpop.extract.sieve import Sieve
from kgpop.locations import make_folder, write_bytes
from kgpop.models.encoding import NetworkConfig
from kgpop.models.extractor import Extractor
from kgpop.models.selector import Selector
from kgpop.reader.network import Reader
from kgpop.reader.pretrained import build_encoder, describe_encoder
from kgpop.reader.pruning import fit_to
from kgpop.reader.vocabulary import Vocabulary


@dataclass(frozen=True)
class Networks:
    """A folder's networks. Each is loaded when it is first used, and saved when it has been trained."""

    folder: Path

    def save_mlnrnn(
        self, mlnrnn: Extractor, vocabulary: Vocabulary, relations: list[Relation], cues: list[str]
    ) -> None:
        make_folder(self.folder)
        vocabulary.save(self.folder)
        described = {"relations": list(map(asdict, relations)), "cues": cues, "mask_id": vocabulary.mask_id}
        self._save("mlnrnn", mlnrnn, described | {"iksa": asdict(mlnrnn.config)})

    def save_selector(self, selector: Selector) -> None:
        self._save("selector", selector, {"sentence_dim": selector.sentence_dim, "classes": selector.classes})

    def save_reader(self, reader: Reader) -> None:
        self._save("reader", reader, describe_encoder(reader.encoder))

    def save_sieve(self, sieve: Sieve) -> None:
        self._save("sieve", sieve, {})

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.json").is_file()

    @cached_property
    def relations(self) -> list[Relation]:
        return [Relation(**relation) for relation in self._config("mlnrnn")["relations"]]

    @cached_property
    def cues(self) -> list[str]:
        return list(self._config("mlnrnn")["cues"])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder, self._config("mlnrnn")["mask_id"])

    @cached_property
    def mlnrnn(self) -> Extractor:
        return self._load("mlnrnn", Extractor(NetworkConfig(**self._config("mlnrnn")["iksa"])))

    @cached_property
    def selector(self) -> Selector:
        return self._load("selector", Selector(**self._config("selector")))

    @cached_property
    def reader(self) -> Reader | None:
        if not self.has("reader"):
            return None
        reader = Reader(build_encoder(self._config("reader")), cues=len(self.cues), relations=len(self.relations))
        return self._load("reader", fit_to(reader, self._weights("reader")))

    @cached_property
    def sieve(self) -> Sieve | None:
        return self._load("sieve", Sieve(len(self.cues))) if self.has("sieve") else None

    def _config(self, name: str) -> Any:
        return json.loads((self.folder / f"{name}.json").read_text("utf-8"))

    def _save(self, name: str, network: nn.Module, config: dict[str, Any]) -> None:
        """The configuration appears last, so a network that has one is complete."""
        weights = {path: tensor.cpu().contiguous().clone() for path, tensor in network.state_dict().items()}
        write_bytes(self.folder / f"{name}.safetensors", save(weights))
        write_bytes(self.folder / f"{name}.json", json.dumps(config, indent=1).encode())

    def _weights(self, name: str) -> dict[str, Tensor]:
        return load((self.folder / f"{name}.safetensors").read_bytes())

    def _load[N: nn.Module](self, name: str, network: N) -> N:
        network.load_state_dict(self._weights(name))
        return network.eval()
