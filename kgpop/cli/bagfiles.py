"""The commands that work on bag files."""

import json
import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import kgpop
from kgpop.cli import display, options
from kgpop.errors import InputError
from kgpop.progress import logger

BagFile = "OpenNRE's lines or the NYT-10 layout, plain or compressed."


def train(
    train: Annotated[Path, Option(help=f"The file to learn from: {BagFile}")],
    out: Annotated[Path, Option(help="A new or empty folder for the model, or that of a training to resume.")],
    val: Annotated[Path | None, Option(help="The file by which the best epoch is chosen.")] = None,
    preset: Annotated[Literal["default", "paper"], Option()] = "default",
    encoder: Annotated[Literal["iksa", "cnn", "pcnn", "transformer"] | None, Option(show_default="iksa")] = None,
    bag_method: Annotated[Literal["momil", "att", "one", "none", "rl"] | None, Option(show_default="momil")] = None,
    vectors: Annotated[Path | None, Option(help="A GloVe or word2vec file.")] = None,
    pretrained: Annotated[
        str | None, Option(help="The transformer's Hugging Face name or folder. It also gives the word vectors.")
    ] = None,
    rel2id: Annotated[Path | None, Option(help="The relations.", show_default="the one beside --train")] = None,
    epochs: Annotated[int | None, Option(help="The most to train for.")] = None,
    seed: Annotated[int | None, Option(show_default="0")] = None,
    device: options.Device = None,
    set: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Any other option. Repeatable.")] = None,
) -> None:
    """Train an extractor on a bag file."""
    given = {name: value for name, value in locals().items() if value is not None}
    for option in given.pop("set", ()):
        name, equals, value = option.partition("=")
        if not equals:
            raise InputError(f"--set takes a name and a value, as in --set ccl=false, and was given {option!r}.")
        given[name.strip().replace("-", "_")] = value.strip()
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    scores = kgpop.train(**given)
    best = f" Its AUC on {val} is {max(scores):.3f}." if scores else ""
    print(f"The model is in {out}.{best}")


def evaluate(
    model: Annotated[Path, Option(help="A folder that `kgpop train` wrote.")],
    test: Annotated[Path, Option(help=BagFile)],
    at: Annotated[list[int] | None, Option(help="An N for P@N, beside 100, 200 and 300. Repeatable.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    plot: Annotated[Path | None, Option(help="Draw precision against recall into this PNG, SVG or PDF file.")] = None,
    device: options.Device = None,
) -> None:
    """Measure a model on a bag file, as OpenNRE does."""
    result = kgpop.evaluate(model, test, at=sorted({100, 200, 300, *(at or ())}), device=device or "auto")
    if as_json:
        print(json.dumps(result.metrics | {"relations": result.relations}))
    else:
        for rows in ([result.metrics], result.relations):
            display.table(
                list(rows[0]), ([f"{v:.3f}" if isinstance(v, float) else v for v in r.values()] for r in rows)
            )
            print()
    if plot:
        try:
            result.plot(plot)
        except (OSError, ValueError) as error:
            raise InputError(f"The plot cannot be written to {plot}: {error}. Check --plot.") from None
