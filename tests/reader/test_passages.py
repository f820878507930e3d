from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from kgpop.bags.sentences import Sentences
from kgpop.models.device import Device
from kgpop.reader.network import Reader
from kgpop.reader.passages import MAX_UNITS, Passages
from kgpop.reader.pretrained import build_encoder, describe_encoder, load_encoder
from kgpop.reader.pruning import fit_to, prune
from kgpop.reader.vocabulary import Vocabulary
from kgpop.settings import DEFAULT_ENCODER
from kgpop.workspace.engine import engine
from support import Kb

TURTLE = """ex:a rdfs:label "Ada Lovelace" ; a schema:Person . ex:b rdfs:label "London" ; a schema:City .
ex:c rdfs:label "Paris" ; a schema:City ."""
SHORT = "Ada Lovelace left London for Paris."
LONG = "Ada Lovelace, " + "who read a great deal, " * 60 + "died in London."


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    kb = Kb(tmp_path_factory.mktemp("kb"), TURTLE)
    encoder, tokenizer, mask_id = load_encoder(kb.settings.encoder)
    vocabulary = Vocabulary.reduced(tokenizer, mask_id, encoder.get_input_embeddings().weight, 128)

    def passages(*texts):
        with engine(sentences=kb.link(*texts)) as db:
            sentences, pairs = Sentences.of(db.table("distinct_sentences"), [""]), db.table("pairs", known_only=False)
        return Passages(sentences, sentences.mentions_of(pairs), vocabulary.pieces(sentences.words), vocabulary)

    return passages, encoder, tokenizer


def test_the_pairs_of_a_sentence_share_one_passage_in_which_a_name_is_one_unit(parts):
    passages, _, tokenizer = parts
    batch, pairs = passages(SHORT).batch(np.array([0]))
    assert tokenizer.decode(batch.ids[batch.real].tolist()) == "ada left london for paris."
    crossed = dict(zip(map(tuple, batch.slots.tolist()), batch.crossed.tolist(), strict=True))
    assert len(pairs) == 6 and (crossed[1, 3], crossed[1, 5], crossed[5, 1]) == ([0, 0], [0, 1], [1, 0])


def test_a_long_sentence_is_read_around_both_entities(parts):
    passages, _, tokenizer = parts
    batch, _ = passages(LONG).batch(np.array([0]))
    assert batch.real.sum() <= MAX_UNITS + 2
    assert {tokenizer.id_to_token(piece) for piece in batch.ids[0, batch.slots[0]]} == {"ada", "london"}


def test_a_reading_does_not_depend_on_padding(parts):
    passages, encoder, _ = parts
    both, reader = passages(SHORT, LONG), Reader(encoder, cues=1, relations=2).eval()
    batch, pairs = both.batch(np.arange(2))
    with torch.no_grad():
        together = reader(batch, Device()).sigmoid().numpy()
    assert together == pytest.approx(reader.read(both, Device())[pairs], abs=1e-6)


def test_a_pruned_reader_reads_much_as_before_and_loads_from_its_description(parts):
    verbs = "left saw praised visited bought feared painted mapped built ruled missed chose".split()
    read = parts[0](*(f"Ada Lovelace {one} London, and then {other} Paris." for one in verbs for other in verbs))
    torch.manual_seed(0)
    reader = Reader(load_encoder(DEFAULT_ENCODER, layers=2)[0], cues=1, relations=4)
    whole = logit(reader.read(read, Device()))
    prune(reader, read, Device(), heads=8, neurons=128)
    pruned = reader.read(read, Device())
    assert np.abs(logit(pruned) - whole).mean() < 0.2 * whole.std(0).mean()

    loaded = Reader(build_encoder(describe_encoder(reader.encoder)), cues=1, relations=4)
    fit_to(loaded, reader.state_dict()).load_state_dict(reader.state_dict())
    layer = loaded.encoder.encoder.layer[1]
    assert (layer.attention.self.key.out_features, layer.output.dense.in_features) == (8 * 32, 128)
    assert loaded.read(read, Device()) == pytest.approx(pruned)


@given(st.lists(st.text(min_size=1, max_size=30) | st.sampled_from(["\u200b", "[SEP]", "London"]), max_size=8))
def test_each_word_has_its_own_first_pieces_or_else_the_mask(parts, words):
    tokenizer = parts[2]
    pieces = Vocabulary(tokenizer, 103, torch.empty(0)).pieces(words)
    expected = [tokenizer.encode(f" {word}", add_special_tokens=False).ids[:6] or [103] for word in words]
    assert [pieces.ids[start:end].tolist() for start, end in pairwise(pieces.offsets)] == expected
