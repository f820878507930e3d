import shutil

import pyarrow.parquet as pq

from kgpop.extract import training
from kgpop.extract.networks import Networks
from kgpop.extract.scoring import score_sentences
from kgpop.models.device import Device
from kgpop.workspace.engine import engine
from kgpop.workspace.folder import Workspace


def stated(instances):
    rows = (row for row in instances.to_pylist() if max(each["score"] for each in row["readings"]) >= 0.8)
    return {(row["input"], row["head"]["at"], row["tail"]["at"]) for row in rows}


def test_a_sieve_keeps_what_is_stated_whatever_the_shard_and_a_small_corpus_gets_none(demo, tmp_path, monkeypatch):
    workspace = Workspace.open(demo.settings.workspace)
    snapshot, folder = workspace.current(), shutil.copytree(demo.status().model_folder, tmp_path / "model")
    sentences = pq.read_table(workspace.shards.paths(snapshot.stages["sentences"], snapshot.shards))
    instances = score_sentences(sentences, Networks(folder), Device())
    assert Networks(folder).sieve is None

    monkeypatch.setattr(training, "_ENOUGH_FOR_A_SIEVE", 100)
    with engine(sentences=sentences, instances=instances) as db:
        training.fit_sieve(Networks(folder), db, stated=0.5, seed=0)
    sieved = Networks(folder)
    kept = stated(score_sentences(sentences, sieved, Device()))
    assert len(kept & stated(instances)) > 0.95 * len(kept | stated(instances))
    assert stated(score_sentences(sentences.slice(5, 40), sieved, Device())) <= kept
    sieved.sieve.bar.fill_(100)
    assert len(score_sentences(sentences, sieved, Device())) == 0
