"""Sentences a second from token lists to bag scores, on one thread: a kgpop model against OpenNRE's PCNN+ATT.

    python benchmarks/scoring.py --model DIR --test FILE --opennre CHECKOUT

OpenNRE runs as its example script sets it up, in batches of 160 bags, with untrained weights, which take as long.
"""

import argparse
import gzip
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers

from kgpop.bagfiles.model import BagModel
from kgpop.bagfiles.reading import read_rows
from kgpop.models.device import Device


def opennre_scorer(checkout, test, relations):
    np.int, np.float, transformers.AdamW = int, float, torch.optim.AdamW  # names that OpenNRE still expects
    sys.path.insert(0, str(checkout))
    import opennre

    text = gzip.decompress(test.read_bytes()).decode()
    words = sorted({token.lower() for line in text.splitlines() for token in json.loads(line)["token"]})
    encoder = opennre.encoder.PCNNEncoder(
        {word: n for n, word in enumerate(words)}, word2vec=np.random.default_rng(0).normal(size=(len(words), 50))
    )
    ids = {name: n for n, name in enumerate(["NA", *relations])}
    model = opennre.model.BagAttention(encoder, len(ids), ids).eval()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as plain:
        print(text, file=plain, flush=True)
        batches = opennre.framework.BagRELoader(plain.name, ids, encoder.tokenize, 160, False, True, num_workers=0)

    @torch.no_grad()
    def score():
        return [model(None, scope, *inputs, train=False) for _, _, scope, *inputs in batches]

    return score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "test", "opennre"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    args = parser.parse_args()
    torch.set_num_threads(1)
    model, rows = BagModel.load(args.model), read_rows(args.test)
    scorers = {"OpenNRE PCNN+ATT": opennre_scorer(args.opennre, args.test, model.relations)}
    for precision in ("auto", "fp32"):
        device = Device.choose("cpu", precision)
        scorers[f"kgpop, precision {precision}"] = lambda device=device: model.score(model.prepare(rows), device)
    speeds = {}
    for name, score in scorers.items():
        started = time.perf_counter()
        score()
        speeds[name] = len(rows) / (time.perf_counter() - started)
        print(f"{name}: {speeds[name]:,.0f} sentences/s, {speeds[name] / next(iter(speeds.values())):.1f}x")


if __name__ == "__main__":
    main()
