"""`kgpop train` and `kgpop evaluate`, as functions."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from kgpop.bagfiles import metrics
from kgpop.bagfiles.entities import Entities
from kgpop.bagfiles.model import MANIFEST, BagModel
from kgpop.bagfiles.presets import Choices, choose
from kgpop.bagfiles.reading import Row, read_relations, read_rows
from kgpop.bagfiles.vectors import WordVectors
from kgpop.errors import InputError
from kgpop.models.device import Device
from kgpop.models.extractor import Extractor
from kgpop.models.training import train_extractor
from kgpop.models.transformer import Transformer
from kgpop.reader.pretrained import exact_name, load_encoder
from kgpop.reader.vocabulary import Vocabulary
from kgpop.settings import DEFAULT_ENCODER
from kgpop.workspace.keys import files_key, key

type AnyPath = str | PathLike[str]


def train(
    train: AnyPath,
    out: AnyPath,
    *,
    val: AnyPath | None = None,
    preset: str = "default",
    vectors: AnyPath | None = None,
    pretrained: str = DEFAULT_ENCODER,
    rel2id: AnyPath | None = None,
    device: str = "auto",
    precision: str = "auto",
    **options: Any,
) -> list[float]:
    """Train an extractor into the new or empty folder `out`, and return each epoch's AUC on `val`.

    The best epoch is kept, or the last if there is no `val`. The same call resumes a training that was interrupted.
    """
    choices, where, folder = choose(preset, options), Device.choose(device, precision), Path(out)
    if preset == "paper" and not vectors and choices.network.encoder != "transformer":
        raise InputError("The paper's model reads word vectors from a file. Pass --vectors a GloVe or word2vec file.")
    relations = read_relations(Path(train), Path(rel2id) if rel2id else None)
    rows = read_rows(Path(train), relations and set(relations))
    if not (seen := sorted({name for row in rows for name in row.relations})):
        raise InputError(f"Every sentence of {train} is NA, so there is nothing to learn.")
    held_out = read_rows(Path(val), set(relations or seen)) if val else []
    torch.manual_seed(choices.training.seed)
    model = _untrained(
        rows, relations or seen, choices, Path(vectors) if vectors else None, pretrained, preset, options
    )
    inputs = key(files_key(Path(path) for path in (train, val, vectors) if path), choices, model.relations, pretrained)
    checkpoint = _claim(folder, f"checkpoint-{inputs}")
    taught, validation = model.prepare(rows), model.prepare(held_out) if held_out else None

    def validate() -> float:
        return metrics.auc(model.score(validation, where), validation.bags.labels) if validation else 0.0

    scores = train_extractor(
        model.extractor, taught.bags, taught.words, choices.training, where, validate=validate, checkpoint=checkpoint
    )
    source = None if isinstance(model.vocabulary, WordVectors) else exact_name(pretrained)
    model.save(
        folder, {"pretrained": source, "training": asdict(choices.training), "validation_auc": scores if val else []}
    )
    checkpoint.unlink()
    return scores if val else []


def evaluate(
    model: AnyPath, test: AnyPath, *, at: Sequence[int] = (100, 200, 300), device: str = "auto", precision: str = "auto"
) -> metrics.Evaluation:
    """Score a bag file with a model from `train`. `at` lists the N of P@N."""
    if min(at, default=0) < 1:
        raise InputError("P@N needs an N of 1 or more. Check --at.")
    loaded, where = BagModel.load(Path(model)), Device.choose(device, precision)
    prepared = loaded.prepare(read_rows(Path(test), set(loaded.relations)))
    if not prepared.bags.labels.any():
        raise InputError(f"Every sentence of {test} is NA, so there is no recall to measure.")
    return metrics.measure(loaded.score(prepared, where), prepared.bags.labels, loaded.relations, at)


def _untrained(
    rows: list[Row],
    relations: list[str],
    choices: Choices,
    vectors: Path | None,
    pretrained: str,
    preset: str,
    options: dict[str, Any],
) -> BagModel:
    entities = Entities.of(rows, choices.entity_cues)
    config = replace(choices.network, classes=len(relations) + 1, cues=entities.count)
    if config.encoder == "transformer":
        encoder, tokenizer, mask_id = load_encoder(pretrained)
        whole = Vocabulary(tokenizer, mask_id, encoder.get_input_embeddings().weight.detach().half())
        return BagModel(Extractor(config, Transformer(config, encoder, whole.edges)), relations, whole, entities)
    vocabulary: Vocabulary | WordVectors
    if vectors:
        vocabulary = WordVectors.read(vectors)
        width = vocabulary.table.shape[1]
        is_projected = preset != "paper" or "word_dim" in options
        config = replace(config, input_dim=width, word_dim=config.word_dim if is_projected else width)
    else:
        encoder, tokenizer, mask_id = load_encoder(pretrained)
        vocabulary = Vocabulary.reduced(tokenizer, mask_id, encoder.get_input_embeddings().weight, config.input_dim)
    if config.encoder == "iksa" and config.width % config.heads:
        raise InputError(f"{config.heads} heads do not divide the width of {config.width}. Set heads or word_dim.")
    return BagModel(Extractor(config), relations, vocabulary, entities)


def _claim(folder: Path, name: str) -> Path:
    """The checkpoint's path, in a folder that holds nothing but this training's own files."""
    checkpoint = folder / f"{name}.safetensors"
    is_ours = checkpoint.exists() and not (folder / MANIFEST).exists()
    if folder.is_file() or (folder.exists() and not is_ours and any(path.stem != name for path in folder.iterdir())):
        raise InputError(f"{folder} holds a model, another training or other files. Pass --out a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return checkpoint
