import json
import random

import pytest
from safetensors.numpy import load_file

import kgpop
from kgpop.bagfiles import metrics
from support import DEVICES, write_jsonl
from support import kgpop as command

WORDING = {"born": "was born in", "died": "died in", "NA": "once visited"}
FILLER = "then later also quietly famously".split()
QUICK = {"epochs": 4, "batch_size": 24, "entity_cues": "none"}


def records(count, seed):
    """Bags of one to three sentences, only one of which states the label. Those of one break the tie."""
    draw = random.Random(seed)
    for number in range(count):
        relation = draw.choice(list(WORDING))
        wordings = [WORDING[relation], *draw.sample(["wrote about", "once visited"], number % 3)]
        for wording in draw.sample(wordings, len(wordings)):
            tokens = ["Ada", *draw.sample(FILLER, draw.randint(0, 2)), *wording.split(), "Rome", "."]
            entities = {"h": {"id": f"h{seed}-{number}", "pos": [0, 1]}}
            yield entities | {
                "t": {"id": "t", "pos": [len(tokens) - 2, len(tokens) - 1]},
                "token": tokens,
                "relation": relation,
            }


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("bags"), random.Random(0)
    write_jsonl(folder / "train.txt", records(210, 1))
    write_jsonl(folder / "test.txt", records(90, 2))
    words = sorted({token.lower() for record in records(20, 1) for token in record["token"]})
    (folder / "glove.txt").write_text("".join(f"{w} {' '.join(str(draw.gauss()) for _ in range(50))}\n" for w in words))
    return folder


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "options",
    [
        *({"bag_method": method} for method in ("momil", "none")),
        {"bag_method": "att", "encoder": "pcnn"},
        {"bag_method": "one", "encoder": "cnn"},
        {"ccl": True, "encoder": "pcnn"},
        {"bag_method": "rl", "encoder": "cnn", "epochs": 2},
        {"bag_method": "att", "encoder": "transformer", "epochs": 2},
        {"preset": "paper", "batch_size": 8},
    ],
    ids=str,
)
def test_each_encoder_and_bag_method_learns_from_noisy_bags_and_loads_on_the_cpu(data, tmp_path, options, device):
    kgpop.train(data / "train.txt", tmp_path, vectors=data / "glove.txt", device=device, **QUICK | options)
    assert kgpop.evaluate(tmp_path, data / "test.txt", device="cpu").metrics["auc"] > 0.9


def test_the_commands_train_table_3_and_evaluate_fewer_than_300_predictions(data, tmp_path):
    files = ("--train", data / "train.txt", "--val", data / "test.txt", "--vectors", data / "glove.txt")
    assert "AUC" in command("train", *files, "--out", tmp_path / "m", "--preset", "paper", "--epochs", 1).stdout
    stored = json.loads((tmp_path / "m/extractor.json").read_text())
    table_3 = {"word_dim": 50, "position_dim": 5, "relation_dim": 60, "sentence_dim": 60, "threshold": 0.018}
    table_3 |= {"epsilon": 2, "heads": 4, "learning_rate": 0.0005, "dropout": 0.1, "batch_size": 45}
    assert table_3.items() <= (stored["network"] | stored["training"]).items()
    shown = command(
        "evaluate", "--model", tmp_path / "m", "--test", data / "test.txt", "--json", "--plot", tmp_path / "pr.png"
    )
    found = json.loads(shown.stdout)
    assert found["auc"] == pytest.approx(stored["validation_auc"][0]) and found["p@200"] == found["p@300"]
    assert (tmp_path / "pr.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_training_resumes_to_the_weights_of_an_unbroken_one(data, tmp_path, monkeypatch):
    def train(name):
        kgpop.train(data / "train.txt", tmp_path / name, val=data / "test.txt", vectors=data / "glove.txt", **QUICK)
        return load_file(tmp_path / name / "extractor.safetensors")

    def scores(*values):
        remaining = iter(values)
        monkeypatch.setattr(metrics, "auc", lambda *_: next(remaining))

    scores(0.1, 0.2, 0.3, 0.4)
    whole = train("whole")
    scores(0.1, 0.2)
    with pytest.raises(StopIteration):
        train("broken")
    scores(0.3, 0.4)
    assert all((weights == whole[name]).all() for name, weights in train("broken").items())


def test_training_stops_early_and_keeps_the_best_epoch(data, tmp_path, monkeypatch):
    seen, real = [], metrics.auc
    with monkeypatch.context() as patch:
        patch.setattr(metrics, "auc", lambda *given: seen.append(real(*given)) or 1 / len(seen))
        options = QUICK | {"epochs": 9, "patience": 2, "learning_rate": 0.0001}
        kgpop.train(data / "train.txt", tmp_path, val=data / "test.txt", vectors=data / "glove.txt", **options)
    assert len(seen) == 3 and kgpop.evaluate(tmp_path, data / "test.txt").metrics["auc"] == seen[0] != seen[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epocs": 1}, "Did you mean 'epochs'"),
        ({"epochs": 0}, "epochs cannot be 0"),
        ({"bag_method": "max"}, "bag_method cannot be 'max'"),
        ({"preset": "paper", "vectors": None}, "Pass --vectors"),
        ({}, "new or empty folder"),
    ],
)
def test_a_mistake_gets_its_remedy_and_overwrites_nothing(data, tmp_path, options, message):
    (tmp_path / "words.json").write_text("mine")
    with pytest.raises(kgpop.KgpopError, match=message):
        kgpop.train(data / "train.txt", tmp_path, **{"vectors": data / "glove.txt"} | options)
    assert (tmp_path / "words.json").read_text() == "mine"
