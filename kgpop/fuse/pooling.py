"""Apply MOMIL and the RL selector to bags of encoded instances."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from kgpop.extract.networks import Networks
from kgpop.fuse.fuser import STATED
from kgpop.models.device import Device
from kgpop.models.extractor import ENTITY_DIM, MAX_BAG
from kgpop.models.ragged import offsets_of
from kgpop.workspace.engine import Engine

POOLED = pa.schema([("bag", pa.uint64()), ("relation", pa.int16()), ("pooled", pa.float32()), ("lead", pa.int64())])


def score_bags(db: Engine, networks: Networks | None, device: Device, *, version: str = "") -> pa.RecordBatchReader:
    """Return the rows of sql/candidates.sql for the `instances` that the networks read, or else the checker.

    Bags that are unchanged in the engine's `before`, which has those rows from the same `version`, keep them.
    """
    db.create("bag_digests", networks=version, by_checker=networks is None)
    db.create("members", cap=MAX_BAG, by_checker=networks is None)
    db.create("support", stated=STATED)
    pooled = (pool(bags, networks, device) for bags in db.stream("bags")) if networks else db.stream("best_places")
    db.attach_batches("pooled", POOLED, (batch.cast(POOLED) for batch in pooled))
    return db.stream("candidates", stated=STATED)


def pool(bags: pa.RecordBatch, networks: Networks, device: Device) -> pa.RecordBatch:
    """For each candidate in rows of sql/bags.sql: MOMIL's score, and the place of the selector's pick."""
    mlnrnn = networks.mlnrnn
    width = mlnrnn.config.sentence_dim + ENTITY_DIM
    packed = bags["vectors"].flatten().cast(pa.binary(2 * width))
    halves = np.frombuffer(packed.buffers()[1], np.float16, len(packed) * width, packed.offset * 2 * width)
    vectors = halves.reshape(-1, width).astype(np.float32)
    offsets = offsets_of(pc.list_value_length(bags["vectors"]).to_numpy())
    scores = mlnrnn.score_bags(vectors, offsets, device)

    bag, candidates = pc.list_parent_indices(bags["candidates"]).to_numpy(), bags["candidates"].flatten()
    relation, places = candidates.field("relation").to_numpy().astype(np.int64), candidates.field("places")
    counts, flat_places = pc.list_value_length(places).to_numpy(), places.flatten().to_numpy()
    evidence = vectors[np.repeat(offsets[bag], counts) + flat_places]
    with torch.inference_mode():
        probabilities = mlnrnn.classify(device.tensor(evidence)).cpu().numpy()
    # Each relation walks its own evidence, since one sentence can state two: "born and died in Paris".
    picks = networks.selector.pick(evidence, probabilities, offsets_of(counts), relation[:, None], device)
    return pa.record_batch(
        [bags["bag"].take(bag), relation, scores[bag, relation], flat_places[picks[:, 0]]], POOLED.names
    )
