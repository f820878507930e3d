"""An extractor with all that it needs to read a bag file, and its folder."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from safetensors.torch import load_model, save_model

from kgpop.bagfiles.entities import Entities, Pair
from kgpop.bagfiles.reading import Row
from kgpop.bagfiles.vectors import WordVectors
from kgpop.errors import InputError
from kgpop.models.device import Device
from kgpop.models.encoding import NetworkConfig
from kgpop.models.extractor import Extractor
from kgpop.models.instances import Bags, Instances
from kgpop.models.ragged import offsets_of
from kgpop.models.transformer import Transformer
from kgpop.reader.pretrained import build_encoder, describe_encoder
from kgpop.reader.vocabulary import Vocabulary

FORMAT = 1
MANIFEST = "extractor.json"
_WEIGHTS = "extractor.safetensors"


class Prepared(NamedTuple):
    bags: Bags
    words: np.ndarray  # the vector of each word number in the bags
    pairs: list[Pair]


@dataclass(frozen=True)
class BagModel:
    extractor: Extractor
    relations: list[str]
    vocabulary: Vocabulary | WordVectors
    entities: Entities

    def prepare(self, rows: list[Row]) -> Prepared:
        """Make a bag of each pair. A sentence repeated for another label counts once, and order not at all."""
        grouped: dict[Pair, list[Row]] = defaultdict(list)
        for row in rows:
            grouped[row.pair].append(row)
        pairs, numbers = sorted(grouped), {name: number for number, name in enumerate(self.relations)}
        labels, members = np.zeros((len(pairs), len(numbers)), bool), []
        for bag, pair in enumerate(pairs):
            members.append(sorted({(row.spans, tuple(row.tokens)) for row in grouped[pair]}, key=lambda one: one[::-1]))
            for name in chain.from_iterable(row.relations for row in grouped[pair]):
                labels[bag, numbers[name]] = True
        spans, sentences = zip(*chain.from_iterable(members), strict=True)
        encoded = pa.array(list(chain.from_iterable(sentences)), pa.string()).dictionary_encode()
        sizes, lengths = (np.fromiter(map(len, lists), np.int64) for lists in (members, sentences))
        cues = np.repeat(self.entities.cues(pairs), sizes, 0)
        instances = Instances(
            encoded.indices.to_numpy(), offsets_of(lengths), np.arange(len(spans)), np.array(spans), cues
        )
        bags = Bags(instances, offsets_of(sizes), labels, (~labels).astype(np.float32))
        return Prepared(bags, self.vocabulary.vectors(encoded.dictionary.to_pylist()), pairs)

    def score(self, prepared: Prepared, device: Device) -> np.ndarray:
        """Each bag's probability for each relation."""
        vectors, _ = self.extractor.encode_all(prepared.bags.instances, prepared.words, device)
        return self.extractor.score_bags(vectors, prepared.bags.offsets, device)

    def save(self, folder: Path, history: dict[str, Any]) -> None:
        """The manifest appears last, and whole, so a folder that has one is complete."""
        self.vocabulary.save(folder)
        save_model(self.extractor.cpu(), str(folder / _WEIGHTS))
        (folder / "entities.json").write_text(json.dumps(asdict(self.entities)), "utf-8")
        encoder = self.extractor.encoder
        stored = {
            "format": FORMAT,
            "relations": self.relations,
            "network": asdict(self.extractor.config),
            "mask_id": self.vocabulary.mask_id if isinstance(self.vocabulary, Vocabulary) else None,
            "transformer": describe_encoder(encoder.pretrained) if isinstance(encoder, Transformer) else None,
        }
        partial = folder / f"{MANIFEST}.partial"
        partial.write_text(json.dumps(stored | history, indent=1), "utf-8")
        partial.replace(folder / MANIFEST)

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} holds no model from `kgpop train`. Pass --model the folder of its --out.")
        stored = json.loads((folder / MANIFEST).read_text("utf-8"))
        if stored["format"] != FORMAT:
            raise InputError(f"{folder} has format {stored['format']}, and this kgpop reads {FORMAT}. Upgrade kgpop.")
        config, mask_id = NetworkConfig(**stored["network"]), stored["mask_id"]
        vocabulary = WordVectors.load(folder) if mask_id is None else Vocabulary.load(folder, mask_id)
        pretrained = stored["transformer"] and Transformer(config, build_encoder(stored["transformer"]), [0, 0])
        extractor = Extractor(config, pretrained)
        load_model(extractor, folder / _WEIGHTS)
        entities = Entities(**json.loads((folder / "entities.json").read_text("utf-8")))
        return cls(extractor.eval(), stored["relations"], vocabulary, entities)
