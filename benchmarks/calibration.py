"""Fit the weights that kgpop ships for the checker, on relations that no benchmark has, and write them in place.

python benchmarks/calibration.py --corpus wiki/corpus/part-17.parquet

The pruning learns which candidates the checker accepts. The confidence learns from calibration/labels.tsv, which is
model-labelled. Each stage's weights depend a little on the other's, so the figures move slightly from fit to fit.
"""

import argparse
import csv
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import optimize, special

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.check import reading
from kgpop.check.candidates import PRUNING
from kgpop.link.documents import link
from kgpop.settings import Settings
from kgpop.steps.extraction import passing_job
from kgpop.steps.shard import kb_index
from kgpop.workspace.schemas import DOCUMENTS

HERE = Path(__file__).with_suffix("")
DOCUMENTS_READ = 260
KEPT = 0.7  # of the clear answers among the candidates above WIDE_BAR
WIDE_BAR = -5.0
LOWER = ("doubted", "of_another_sort", "rival_relation")  # can only lower a confidence


def regress(x, y, names, *, penalty, signed=False):
    """Ridge logistic regression. The last column is the bias."""
    scales = np.append(np.full(len(names) - 1, penalty), 0.01)

    def loss(w):
        odds = x @ w
        return (np.logaddexp(0, odds) - y * odds).sum() + scales @ w**2 / 2, (special.expit(odds) - y) @ x + scales * w

    bounds = [(None, None) if not signed or n == "bias" else (None, 0) if n in LOWER else (0, None) for n in names]
    return optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--answers", type=Path, help="an SQLite file in which to keep the checker's answers")
    args = parser.parse_args()
    rows = pq.read_table(args.corpus).slice(0, DOCUMENTS_READ).to_pylist()
    documents = pa.Table.from_pylist([row | {"version": row["id"]} for row in rows], DOCUMENTS)
    with (
        tempfile.TemporaryDirectory() as folder,
        passing_job(Settings.load(Path(folder), kb=HERE / "schema.ttl")) as (job, _),
    ):
        sentences = link(
            documents, annotate(documents, pipeline.load(job.settings.spacy_model)), kb_index(job), job.minting
        )
        relations, checker = job.checked, replace(job.checker(), answers=args.answers, keeps_answers=True)
    found = reading.candidates_in(sentences, relations, checker, WIDE_BAR)
    readings = reading.read(found, relations, checker, hope=-np.inf)

    with (HERE / "labels.tsv").open(encoding="utf-8") as lines:
        labels = {tuple(row[:4]): int(row[4]) for row in list(csv.reader(lines, delimiter="\t"))[1:]}
    holders = dict(zip(sentences["input"].to_pylist(), sentences["document"].to_pylist(), strict=True))
    keys = [
        (
            holders[row.sentence["input"]],
            relations[row.relation].iri.rpartition("/")[2],
            *(str(m["span"][0]) for m in row.mentions),
        )
        for row in readings.rows
    ]
    chosen = [at for at, key in enumerate(keys) if key in labels]
    y, group = np.array([labels[keys[at]] for at in chosen]), np.array([readings.rows[at].relation for at in chosen])

    def place(row):
        return row.sentence["input"], *row[1:]

    values = dict(zip(reading.FEATURES, readings.features.T, strict=True))
    clarity = special.expit(1.5 * (values["best_claim"] + (values["subject_class"] + values["object_class"]) / 3 - 4.2))
    clear = dict(zip(map(place, readings.rows), clarity, strict=True))
    wanted = np.array([clear.get(place(row), 0.0) for row in found.rows])
    pruning = regress(found.features.astype(float), wanted, PRUNING, penalty=2)
    pruning[PRUNING.index("untyped")] = pruning[PRUNING.index("of_no_kind")] / 2  # the schema types every role
    odds = found.features @ pruning
    bar = float(np.quantile(odds, 1 - KEPT, weights=wanted, method="inverted_cdf"))

    now, x = dict(zip(map(place, found.rows), odds, strict=True)), readings.features[chosen]
    x[:, reading.FEATURES.index("pruning")] = [now[place(readings.rows[at])] for at in chosen]
    confidence, held_out = regress(x, y, reading.FEATURES, penalty=2, signed=True), np.empty(len(y))
    for own in (group == number for number in set(group)):
        held_out[own] = special.expit(x[own] @ regress(x[~own], y[~own], reading.FEATURES, penalty=2, signed=True))
    print(f"{(odds >= bar).sum():,} of {len(odds):,} candidates pass. {len(y)} labels, {y.sum()} stated.")
    for low, high in ((0.1, 0.3), (0.3, 0.5), (0.5, 0.8), (0.8, 1)):
        own = (held_out >= low) & (held_out < high)
        print(f"  confidence {held_out[own].mean():.2f}: {y[own].mean():.2f} of {own.sum()} are stated")
    stored = {
        "pruning": dict(zip(PRUNING, pruning.round(3).tolist(), strict=True)),
        "bar": round(bar, 2),
        "confidence": dict(zip(reading.FEATURES, confidence.round(3).tolist(), strict=True)),
    }
    Path(reading.__file__).with_name("calibration.json").write_text(json.dumps(stored, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
