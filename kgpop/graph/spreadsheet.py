"""CSV that a spreadsheet opens as text."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

_FORMULA = re.compile(r"(?![+-]?[\d.]+$)[=+\-@\t\r]")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]], output: BinaryIO) -> None:
    """Write UTF-8 CSV. A cell that a spreadsheet would take for a formula gets an apostrophe before it."""
    writer = csv.writer(codecs.getwriter("utf-8")(output))
    writer.writerow(header)
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
    )
