"""Read OpenNRE's lines, and the tab-separated layout of NYT-10 and GDS."""

import json
import re
from collections.abc import Collection
from itertools import accumulate, pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

from kgpop.errors import InputError
from kgpop.files import open_text

NA = "NA"
_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_END = re.compile(r"\s*###END###\s*$")
_ERRORS_NAMED = 10

type Span = tuple[int, int]


class Row(NamedTuple):
    tokens: list[str]
    spans: tuple[Span, Span]  # the head's tokens and the tail's, half open
    pair: tuple[str, str]  # their ids
    relations: list[str]  # without NA


def read_rows(path: Path, known: Collection[str] | None = None) -> list[Row]:
    """Read a bag file. Each bad line is reported, and so is each relation that is not among the `known` ones."""
    rows, errors = [], []
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = _from_json(line) if line.lstrip().startswith("{") else _from_fields(line)
                if unknown := [name for name in row.relations if known is not None and name not in known]:
                    raise ValueError(f"the relation {unknown[0]!r} is unknown; add it to rel2id.json, or make it NA")
                rows.append(row)
            except ValueError as error:
                errors.append(f"{path}, line {number}: {error}.")
    if errors:
        more = [f"And {len(errors) - _ERRORS_NAMED:,} more lines."] * (len(errors) > _ERRORS_NAMED)
        raise InputError("\n".join([*errors[:_ERRORS_NAMED], *more]))
    if not rows:
        raise InputError(f"{path} has no sentences. Give a file with one on each line.")
    return rows


def read_relations(train: Path, rel2id: Path | None) -> list[str] | None:
    """The relations of the given rel2id.json, or of the only one beside the training file, by their ids."""
    beside = sorted(train.parent.glob("*rel2id.json"))
    if not (path := rel2id or (beside[0] if len(beside) == 1 else None)):
        return None
    with open_text(path) as stream:
        try:
            ids = json.load(stream)
            return [name for name in sorted(ids, key=lambda name: int(ids[name])) if name != NA]
        except (ValueError, TypeError) as error:
            raise InputError(f'{path} does not number relations: {error}. Write {{"NA": 0, "born in": 1}}.') from None


def _from_json(line: str) -> Row:
    try:
        record = json.loads(line)
        head, tail = record["h"], record["t"]
        content = record["token"] if "token" in record else record["text"]
        relations = record["anno_relation_list"] if "anno_relation_list" in record else [record["relation"]]
        spans = _checked(head, len(content), "h"), _checked(tail, len(content), "t")
        pair = str(head.get("id") or head["name"]), str(tail.get("id") or tail["name"])
        tokens, spans = _tokenised(content, spans) if isinstance(content, str) else (list(map(str, content)), spans)
        return Row(tokens, spans, pair, [str(name) for name in relations if name != NA])
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error.msg} at column {error.colno}") from None
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it needs token or text, relation, and h and t with an id and a pos ({error!r})") from None


def _checked(entity: dict[str, Any], length: int, side: str) -> Span:
    match entity["pos"]:
        case [int(start), int(end)] if 0 <= start < end <= length:
            return start, end
    raise ValueError(f"{side} has the pos {entity['pos']}, which is not a [start, end] within 0 and {length}")


def _from_fields(line: str) -> Row:
    line = _END.sub("", line).strip()
    fields = line.split("\t", 5) if line.count("\t") >= 5 else line.split(maxsplit=5)
    if len(fields) < 6:
        raise ValueError("it needs two ids, two names, a relation and a sentence, with tabs between them")
    head_id, tail_id, head, tail, relation, text = (field.strip() for field in fields)
    options = list(product(_occurrences(head, text), _occurrences(tail, text)))
    apart = [(h, t) for h, t in options if h[1] <= t[0] or t[1] <= h[0]]
    nearest = min(apart or options, key=lambda spans: abs(spans[0][0] - spans[1][0]))
    return Row(*_tokenised(text, nearest), (head_id, tail_id), [relation] * (relation != NA))


def _occurrences(name: str, text: str) -> list[Span]:
    """Where a name stands as whole words, with underscores or spaces, or else where it stands within a word."""
    pattern = "[ _]".join(map(re.escape, re.split("[ _]", name)))
    for expression in (rf"(?<!\w){pattern}(?!\w)", f"(?i){pattern}"):
        if found := [match.span() for match in re.finditer(expression, text)]:
            return found
    raise ValueError(f"the name {name!r} is not in the sentence")


def _tokenised(text: str, spans: tuple[Span, Span]) -> tuple[list[str], tuple[Span, Span]]:
    """Cut a text into tokens that the spans do not cross, and turn their offsets into those of tokens."""
    cuts = sorted({0, len(text), *spans[0], *spans[1]})
    parts = [_TOKEN.findall(text[start:end]) for start, end in pairwise(cuts)]
    token_at = dict(zip(cuts, accumulate(map(len, parts), initial=0), strict=True))
    head, tail = ((token_at[start], token_at[end]) for start, end in spans)
    if head[0] == head[1] or tail[0] == tail[1]:
        raise ValueError("an entity's pos covers no word")
    return [token for part in parts for token in part], (head, tail)
