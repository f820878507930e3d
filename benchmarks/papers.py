"""Both papers' comparisons on a bag benchmark, as a Markdown table.

    python benchmarks/papers.py DATA --scratch DIR [--share 0.25] [--epochs 3] [--only NAME ...]

DATA has train.txt.gz, val.txt.gz, test.txt.gz and rel2id.json. Each model trains on the same share of the training
pairs, with the default preset, CCL and batches of 64, and is measured on the whole test file.
Finished models in DIR are not trained again.
"""

import argparse
import gzip
import json
import random
import time
from pathlib import Path

import kgpop
from kgpop.bagfiles.metrics import measure
from kgpop.bagfiles.model import MANIFEST, BagModel
from kgpop.bagfiles.reading import read_rows
from kgpop.models.device import Device

MODELS = {
    "MLNRNN": {},
    "without CCL": {"ccl": False},
    "without MOMIL (IKSA+ATT)": {"bag_method": "att"},
    "without IKSA (PCNN+MOMIL)": {"encoder": "pcnn"},
    "without IKSA (transformer+MOMIL)": {"encoder": "transformer", "epochs": 1},
    "without entity cues": {"entity_cues": "none"},
    **{f"threshold {value}": {"threshold": value} for value in (0.002, 0.1, 1.0)},
    "CNN": {"encoder": "cnn", "bag_method": "none"},
    **{f"CNN+{method.upper()}": {"encoder": "cnn", "bag_method": method} for method in ("one", "att", "rl")},
}


def write_share(source, target, share):
    def is_kept(record):
        return random.Random(f"{record['h']['id']} {record['t']['id']}").random() < share

    with gzip.open(source, "rt", encoding="utf-8") as lines:
        target.write_text("".join(line for line in lines if is_kept(json.loads(line))), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--share", type=float, default=0.25)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=MODELS, default=MODELS)
    args = parser.parse_args()
    args.scratch.mkdir(parents=True, exist_ok=True)
    train, test, device = args.scratch / "train.txt", read_rows(args.data / "test.txt.gz"), Device.choose()
    write_share(args.data / "train.txt.gz", train, args.share)

    print(
        "| model | AUC | best F1 | mean P@100, 200, 300 | trained parameters | sentences a CPU second |\n"
        + "|---" * 6
        + "|"
    )
    for name in args.only:
        folder, options = args.scratch / name, {"epochs": args.epochs, "ccl": True, "batch_size": 64} | MODELS[name]
        if not (folder / MANIFEST).exists():
            kgpop.train(train, folder, rel2id=args.data / "rel2id.json", **options)
        model, started = BagModel.load(folder), time.process_time()
        prepared = model.prepare(test)
        scores = model.score(prepared, device)
        speed = len(test) / (time.process_time() - started)
        found = measure(scores, prepared.bags.labels, model.relations, (100, 200, 300)).metrics
        size = sum(parameter.numel() for parameter in model.extractor.parameters() if parameter.requires_grad)
        cells = [name, *(f"{found[key]:.3f}" for key in ("auc", "max_f1", "mean_p")), f"{size:,}", f"{speed:,.0f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
