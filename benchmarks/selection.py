"""The RL selector's picks, as shares of the summed confidence of the best one-to-one assignment.

    python benchmarks/selection.py --model DIR --train FILE --test FILE

A selector is trained against the model on the training file. It is judged on the test bags that offer a choice,
which are those with more sentences than relations, with their sentences in a random order.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment

from kgpop.bagfiles.model import BagModel
from kgpop.bagfiles.reading import read_rows
from kgpop.models.device import Device
from kgpop.models.extractor import MAX_BAG
from kgpop.models.q_learning import train_selector
from kgpop.models.selector import Episodes, Selector, deal, label_lists


def encoded_bags(model, path, device):
    prepared = model.prepare(read_rows(path))
    counts, bags = prepared.bags.labels.sum(1), prepared.bags.shuffled(np.random.default_rng(0))
    bags = bags.take(np.flatnonzero((counts > 0) & (bags.sizes > counts)), cap=MAX_BAG)
    return bags, *model.extractor.encode_all(bags.instances, prepared.words, device)


def greedy(confidences):
    """Each relation in turn takes its best sentence of those that are left."""
    left, total = confidences.copy(), 0.0
    for relation in range(left.shape[1]):
        total += left[:, relation].max()
        left[left[:, relation].argmax()] = -1
    return total


def judge(selector, vectors, probabilities, relations):
    """The summed confidences of the best, the selector's, greedy and first picks; the sentences read, and held."""
    confidences, size = probabilities[:, relations], len(vectors)
    episodes = Episodes(*(torch.tensor(part)[None] for part in (vectors, probabilities, size, relations)))
    chosen = deal(episodes)
    steps = sum(1 for _ in selector.walk(episodes, chosen))
    best = confidences[linear_sum_assignment(confidences, maximize=True)].sum()
    picked = confidences[chosen[0].numpy(), np.arange(len(relations))].sum()
    return best, picked, greedy(confidences), confidences.diagonal().sum(), len(relations) + steps, size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "train", "test"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    args = parser.parse_args()
    model, device = BagModel.load(args.model), Device.choose("cpu")
    torch.manual_seed(0)
    selector = Selector(model.extractor.config.sentence_dim, model.extractor.config.classes)
    train_selector(selector, *encoded_bags(model, args.train, device), steps=2000, seed=0, device=device)
    bags, vectors, probabilities = encoded_bags(model, args.test, device)
    rows = np.array(
        [
            judge(selector, vectors[start:end], probabilities[start:end], relations[relations >= 0])
            for start, end, relations in zip(bags.offsets, bags.offsets[1:], label_lists(bags.labels), strict=False)
        ]
    )
    print("| bags | count | selector | greedy | first sentences | sentences read | of |\n" + "|---" * 7 + "|")
    for name, chosen in (("one label", bags.labels.sum(1) == 1), ("several labels", bags.labels.sum(1) > 1)):
        best, *picks, read, held = rows[chosen].mean(0)
        cells = [name, f"{chosen.sum():,}", *(f"{pick / best:.1%}" for pick in picks), f"{read:.1f}", f"{held:.1f}"]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
