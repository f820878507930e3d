import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kgpop.models.device import Device
from kgpop.models.encoding import NetworkConfig
from kgpop.models.extractor import Extractor
from kgpop.models.instances import CUES, Bags, Instances, cut_windows
from kgpop.models.ragged import offsets_of
from kgpop.models.training import TrainingConfig, train_extractor
from kgpop.models.transformer import Transformer
from kgpop.reader.pretrained import build_encoder
from support import DEVICES

CPU = Device()
WORDS = np.random.default_rng(0).normal(size=(50, 128)).astype(np.float32)


def random_instances(count, random, longest=90):
    lengths = random.integers(4, longest, count)
    spans = np.stack([np.zeros(count, int), lengths - 1], 1)[:, :, None] + [0, 1]
    tokens = random.integers(3, 50, lengths.sum())
    return Instances(tokens, offsets_of(lengths), np.arange(count), spans, np.zeros((count, 2, CUES), int))


@pytest.fixture
def model():
    torch.manual_seed(0)
    return Extractor(NetworkConfig(classes=3, cues=2)).eval()


@given(st.data())
def test_a_window_keeps_both_entities_whole(data):
    length = data.draw(st.integers(2, 400))
    cuts = sorted(data.draw(st.lists(st.integers(0, length), min_size=3, max_size=3, unique=True)))
    left = [cuts[0], min(cuts[0] + 16, cuts[1])]
    right = [max(cuts[2] - 16, cuts[1]), cuts[2]]
    spans = np.array([data.draw(st.permutations([left, right]))])
    windows = cut_windows(spans, np.array([length]), limit=64, margin=8)
    positions, real = windows.positions(64)
    kept = positions[real].tolist()
    assert kept == sorted(set(kept)) and kept[-1] < length
    assert {*range(*left), *range(*right)} <= set(kept)
    assert [kept[windows.slot(np.array([at]))[0]] for at in (left[0], right[0])] == [left[0], right[0]]


@pytest.mark.parametrize("encoder", ["iksa", "cnn", "pcnn", "transformer"])
def test_a_score_does_not_depend_on_padding_or_batch(encoder):
    config = NetworkConfig(classes=3, cues=2, encoder=encoder, sentence_dim=60)
    bert = {"model_type": "bert", "hidden_size": 127, "num_attention_heads": 1, "num_hidden_layers": 1, "vocab_size": 9}
    model = Extractor(config, Transformer(config, build_encoder(bert), [1, 2]) if encoder == "transformer" else None)
    instances = random_instances(40, np.random.default_rng(1))
    _, alone = model.encode_all(instances, WORDS, CPU)
    with torch.no_grad():
        together = model.encoder(model.batch(instances, model.windows(instances), torch.tensor(WORDS), CPU))
        assert model.classify(together.sentence).numpy() == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("method", ["momil", "att", "one"])
def test_a_bag_score_does_not_depend_on_the_order_of_its_sentences(method):
    model = Extractor(NetworkConfig(classes=3, cues=2, bag_method=method))
    vectors = np.random.default_rng(2).normal(size=(12, 80)).astype(np.float32)
    scores = [model.score_bags(rows, np.array([0, 12]), CPU) for rows in (vectors, vectors[::-1].copy())]
    assert scores[0] == pytest.approx(scores[1], abs=1e-6)


def test_a_bag_of_100000_sentences_is_scored_as_its_first_64(model):
    vectors = np.random.default_rng(3).normal(size=(100_000, 80)).astype(np.float32)
    whole, first = (model.score_bags(vectors, np.array([0, size]), CPU) for size in (100_000, 64))
    assert np.array_equal(whole, first)


@pytest.mark.parametrize("name", DEVICES)
def test_training_finds_the_keyword_in_noisy_bags(model, name):
    """Only the first of a bag's three sentences has the word that gives its relation."""
    random, device = np.random.default_rng(4), Device.choose(name)
    instances, classes = random_instances(900, random, longest=12), np.arange(300) % 3
    instances.tokens[instances.offsets[:-1:3] + 1] = classes
    labels = classes[:, None] == np.arange(2)
    bags = Bags(instances, np.arange(0, 901, 3), labels, (~labels).astype(np.float32))
    train_extractor(model, bags, WORDS, TrainingConfig(epochs=12, batch_size=64), device)
    scores = model.score_bags(model.encode_all(instances, WORDS, device)[0], bags.offsets, device)
    assert ((scores > 0.5) == labels).mean() > 0.95
    on_cpu = model.score_bags(model.encode_all(instances, WORDS, CPU)[0], bags.offsets, CPU)
    assert np.abs(on_cpu - scores).mean() < 0.02


def test_the_networks_import_nothing_that_a_bare_gpu_host_lacks():
    code = "import sys, kgpop.models.training, kgpop.models.q_learning; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"duckdb", "spacy", "prefect", "pydantic", "sqlalchemy", "transformers"} & set(loaded)


def test_a_batch_that_does_not_fit_the_device_is_halved_with_the_same_result(model, monkeypatch):
    instances = random_instances(64, np.random.default_rng(5), longest=8)
    expected, whole, sizes = model.encode_all(instances, WORDS, CPU)[1], model.encoder.forward, []

    def cramped(batch):
        if len(batch.real) > 16:
            raise torch.OutOfMemoryError
        sizes.append(len(batch.real))
        return whole(batch)

    monkeypatch.setattr(model.encoder, "forward", cramped)
    assert model.encode_all(instances, WORDS, CPU)[1] == pytest.approx(expected, abs=1e-5)
    labels, sizes[:] = np.ones((64, 2), bool), []
    train_extractor(model, Bags(instances, np.arange(65), labels, 0.0 * labels), WORDS, TrainingConfig(epochs=1), CPU)
    assert sizes == [16] * 4
