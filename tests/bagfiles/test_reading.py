import gzip
import json

import numpy as np
import pytest

from kgpop import KgpopError
from kgpop.bagfiles.entities import Entities
from kgpop.bagfiles.reading import Row, read_rows
from kgpop.bagfiles.vectors import WordVectors

TOKENS = ["Ada", "Lovelace", "was", "born", "in", "London", "."]
ROW = Row(TOKENS, ((0, 2), (5, 6)), ("a", "l"), ["born"])
ENTITIES = {"h": {"id": "a", "pos": [0, 2]}, "t": {"id": "l", "pos": [5, 6]}}
TEXT = {"text": "Ada Lovelace was born in London.", "h": {"id": "a", "pos": [0, 12]}, "t": {"id": "l", "pos": [25, 31]}}


@pytest.mark.parametrize(
    "line",
    [
        json.dumps({"token": TOKENS, "relation": "born"} | ENTITIES),
        json.dumps(TEXT | {"relation": "born"}),
        json.dumps(TEXT | {"relation": "NA", "anno_relation_list": ["NA", "born"]}),
        "a\tl\tAda_Lovelace\tLondon\tborn\tAda_Lovelace was born in London . ###END### ",
        "a\tl\tAda_Lovelace\tLondon\tborn\tAda Lovelace was born in London.\t###END###",
        "a l Ada_Lovelace London born Ada_Lovelace was born in London . ###END###",
    ],
)
@pytest.mark.parametrize("name", ["bags.txt", "bags.txt.gz"])
def test_every_layout_gives_the_same_row(tmp_path, line, name):
    content = f"\ufeff{line}\r\n\r\n".encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert read_rows(tmp_path / name) == [ROW]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (json.dumps(TEXT | {"relation": "died"}), "the relation 'died' is unknown"),
        (json.dumps(TEXT | {"relation": "born", "t": {"id": "l", "pos": [25, 99]}}), r"t has the pos \[25, 99\]"),
        (json.dumps(TEXT), "it needs token or text, relation"),
        ('{"text": ', "it is not JSON"),
        ("a\tl\tAda\tParis\tborn\tAda was born in London.", "the name 'Paris' is not in the sentence"),
    ],
)
def test_a_bad_line_is_reported_by_file_and_line(tmp_path, line, message):
    (tmp_path / "bags.txt").write_text(json.dumps(TEXT | {"relation": "born"}) + "\n" + line)
    with pytest.raises(KgpopError, match=f"bags.txt, line 2: {message}"):
        read_rows(tmp_path / "bags.txt", {"born"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", b"ada 1 2\n. . . 3 4\n"),
        ("word2vec.vec", b"2 2\nada 1 2 \nand 3 4 \n"),
        ("word2vec.bin", b"2 2\nada " + np.float32([1, 2]).tobytes() + b"\nand " + np.float32([3, 4]).tobytes()),
    ],
)
def test_each_kind_of_vector_file_is_read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert WordVectors.read(tmp_path / name).vectors(["Ada", "unknown"]).tolist() == [[1, 2], [0, 0]]


def test_a_pair_s_own_fact_does_not_show_in_its_cues():
    alone, with_another = (Entities.of([ROW, *more], "roles") for more in ([], [ROW._replace(pair=("b", "l"))]))
    assert not alone.cues([("a", "l"), ("l", "a")]).any()
    assert with_another.cues([("a", "l")]).any(2).tolist() == [[False, True]]
