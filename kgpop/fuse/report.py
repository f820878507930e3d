"""A model's report, on subjects that its networks never trained on: precision, yield and calibration."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
lazy from matplotlib.figure import Figure

from kgpop.bags.relations import Plan
from kgpop.check.relations import CheckedRelation
from kgpop.markdown import table

_THRESHOLDS = (0.5, 0.7, 0.8, 0.9)
_BASES = "## What each confidence rests on"
_BINS = np.linspace(0.1, 1, 10)


def write_report(folder: Path, plan: Plan, judged: pa.Table, confidences: np.ndarray, linking: dict[str, Any]) -> None:
    """Write report.md and reliability.png, from the judged candidates and their cross-fitted confidences."""
    relation, right = judged["relation"].to_numpy(), judged["is_right"].to_numpy()

    def yields(own: np.ndarray) -> list[str]:
        passing = (right[own & (confidences >= threshold)] for threshold in _THRESHOLDS)
        return [f"{rights.sum():,} ({rights.mean():.2f})" if len(rights) else "-" for rights in passing]

    rows = [[r.label, r.facts, *yields(relation == number)] for number, r in enumerate(plan.relations)]
    rows.append(["all", sum(r.facts for r in plan.relations), *yields(relation >= 0)])
    sections = [
        "# Model report",
        "## Yield and precision",
        f"The KB can judge {len(judged):,} candidates about the subjects that were set aside. "
        "Each cell gives the right ones that reach the confidence, and their share of all that reach it.",
        table(["relation", "aligned facts", *map(str, _THRESHOLDS)], rows),
        "## Reliability",
        "![Precision against confidence](reliability.png)",
        "## Linking",
        "Mentions in the training corpus, in sentences with two entities or more.",
        table(list(linking), [list(linking.values())]),
    ]
    (folder / "report.md").write_text("\n\n".join(sections) + "\n", "utf-8")
    _plot_reliability(folder / "reliability.png", confidences, right)


def add_bases(folder: Path, plan: Plan, checked: list[CheckedRelation]) -> None:
    """End report.md with who reads each relation, and what its confidence rests on."""
    path = folder / "report.md"
    opening = path.read_text("utf-8").partition(_BASES)[0].strip() if plan.relations else "# Model report"
    rows = [[r.label, "networks", f"{r.facts:,} aligned facts, some of them set aside", ""] for r in plan.relations]
    rows += [[one.label, "checker", one.basis, " ".join(one.claims)] for one in checked]
    sections = [opening, _BASES, table(["relation", "read by", "its confidence rests on", "claims"], rows)]
    sections.append("Each run then fits it to the verdicts, which `kgpop review precision` counts.")
    if plan.left_out:
        sections += ["## Left out", table(["relation", "aligned facts"], [[r.label, r.facts] for r in plan.left_out])]
    path.write_text("\n\n".join(sections) + "\n", "utf-8")


def _plot_reliability(path: Path, confidences: np.ndarray, right: np.ndarray) -> None:
    figure = Figure(figsize=(4.5, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--")
    bins = np.digitize(confidences, _BINS[:-1])
    points = [(confidences[bins == n].mean(), right[bins == n].mean(), (bins == n).sum()) for n in np.unique(bins) if n]
    axes.plot([x for x, _, _ in points], [y for _, y, _ in points], marker="o")
    for x, y, count in points:
        axes.annotate(f"{count:,}", (x, y), xytext=(4, -11), textcoords="offset points", fontsize=8)
    axes.set(
        xlabel="confidence (each point shows its count)", ylabel="share that is right", xlim=(0, 1.05), ylim=(0, 1.05)
    )
    with path.open("wb") as stream:
        figure.savefig(stream, format="png", dpi=110)
