"""What every task is given, and the names under which stages store their output."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa

from kgpop.bags.relations import Relation
from kgpop.check.relations import CheckedRelation
from kgpop.check.wordings import template_of
from kgpop.errors import InputError
from kgpop.kb import tables
from kgpop.link import weights
from kgpop.link.mends import Link, links_of
from kgpop.link.minting import Minting
from kgpop.link.weights import Linker
from kgpop.settings import Settings
from kgpop.workspace import models
from kgpop.workspace.catalog import Snapshot
from kgpop.workspace.engine import Engine, engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import key
from kgpop.workspace.schemas import SENTENCES, VERDICTS
from kgpop.workspace.shards import MENDS
lazy from kgpop.check.checker import Checker
lazy from kgpop.check.server import Server
lazy from kgpop.models.device import Device

# Raise a stage's number when its code gives other output, and workspaces will redo it and all that follows it.
_REVISIONS = frozendict(annotations=2, sentences=3, instances=1, readings=1, graph=2)
CHECKED = "checker.json"  # in a model folder


class Arithmetic(NamedTuple):
    """What the setting `precision` comes to on the machines of a run. Results are stored under this."""

    ner: str = "fp32"
    networks: str = "fp32"

    @classmethod
    def here(cls, settings: Settings) -> Self:
        """Fails if a GPU is demanded and there is none."""
        return cls(*(Device.choose(device, settings.precision).arithmetic for device in ("cpu", settings.device)))


@dataclass(frozen=True)
class Job:
    """A stage's name is a hash of what determines its output, so a changed setting redoes only what it affects."""

    settings: Settings
    previous: Snapshot | None = None
    kb: str = ""  # the stage that holds the KB's tables
    model: str = ""
    mends: str = ""  # the stage that holds them, if there are any
    verdicts: pa.Table = field(default_factory=VERDICTS.empty_table)
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    fitted: Linker | None = None  # for the model that is being trained
    is_read_only: bool = False  # whether the workspace is to be left as it is

    @classmethod
    def resumed(cls, workspace: Workspace, snapshot: Snapshot, **options: Any) -> Self:
        """The job that made a snapshot, for a change that the user has asked for by name."""
        settings = Settings(**snapshot.settings | options, workspace=workspace.root, confirm_retractions=True)
        return cls(settings, snapshot, snapshot.kb, snapshot.model, snapshot.stages.get(MENDS, ""))

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.settings.workspace)

    @property
    def model_folder(self) -> Path:
        return self.workspace.models / self.model

    @property
    def relations(self) -> list[Relation]:
        return [Relation(**relation) for relation in models.manifest(self.model_folder)["relations"]]

    @cached_property
    def stored_checked(self) -> dict[str, Any]:
        path = self.model_folder / CHECKED
        return dict(json.loads(path.read_bytes())) if self.model and path.is_file() else {"relations": []}

    @cached_property
    def checked(self) -> list[CheckedRelation]:
        """The model's relations that the checker reads, which are numbered last.

        What was fitted to another checker, or to other claims than the user now gives, is set aside.
        """
        relations, claims = map(CheckedRelation.parse, self.stored_checked["relations"]), self.settings.claims
        is_same = self.stored_checked.get("checker") == self.checker_identity
        return [
            one if is_same and own == one.claims else replace(one, claims=own, weights={})
            for one in relations
            for given in [claims.get(one.iri) or claims.get(one.label)]
            for own in [[given] if given else one.claims]
        ]

    @property
    def learned(self) -> list[Relation]:
        """Those that the networks read."""
        return self.relations[: len(self.relations) - len(self.checked)]

    @property
    def checker_identity(self) -> str:
        return key(self.settings.model_dump(include={"checker", "deputy", "checker_url", "checker_model"}))

    def checker(self) -> Checker:
        """SQLite is unsafe on a shared disk, so each machine of a cluster keeps its own answers."""
        settings = self.settings
        if not settings.checker:
            raise InputError("Only a checker can read this model's relations, and the setting checker is empty.")
        url, folder = settings.checker_url, self.workspace.own_cache if settings.dask else self.workspace.local
        server = Server(url, settings.checker_model, settings.checker_concurrency) if url else None
        names = settings.checker, settings.deputy or settings.checker
        return Checker(*names, self.device, server, folder / "answers.sqlite", not self.is_read_only)

    def sentences_of(self, shards: list[str]) -> list[str] | pa.Table:
        return self.workspace.shards.paths(self.sentences, shards) or SENTENCES.empty_table()

    @property
    def annotations(self) -> str:
        return _name("annotations", self.settings.spacy_model, self.arithmetic.ner)

    @property
    def sentences(self) -> str:
        return _name("sentences", self.annotations, self.name_digests, self.minting, *self.links)

    @cached_property
    def links(self) -> list[Link]:
        return links_of(self.workspace.shards.read(self.mends, MENDS).to_pylist()) if self.mends else []

    @property
    def name_digests(self) -> str:
        """The stage with what a later KB is compared with, to find the documents that it affects."""
        return f"names-{key(_REVISIONS['sentences'], self.kb, self.settings.language, self.linker.dump())}"

    @cached_property
    def linker(self) -> Linker:
        if self.fitted:
            return self.fitted
        path = self.model_folder / weights.FILE
        return Linker.parse(path.read_bytes()) if self.model and path.is_file() else weights.shipped()

    @property
    def minting(self) -> Minting:
        return Minting(self.settings.base_iri, self.settings.new_entities)

    @property
    def instances(self) -> str:
        checked = [self.checker_identity, self.settings.claims, _REVISIONS["readings"]] if self.checked else []
        return _name("instances", self.sentences, self.model, self.arithmetic.networks, *checked)

    @property
    def pooling(self) -> str:
        """All that a bag's scores depend on, besides its instances."""
        return _name("graph", _REVISIONS["instances"], self.model, self.arithmetic.networks)

    @property
    def relinked(self) -> str:
        """The stage that lists the documents in which `sentences` differs from the previous snapshot's."""
        return f"relinked-{key(self.sentences, self.previous and self.previous.stages)}"

    @property
    def verdicts_key(self) -> str:
        return key(self.verdicts.to_pylist())

    @property
    def device(self) -> Device:
        return Device.choose(self.settings.device, self.arithmetic.networks)

    def templates(self, relations: list[Relation]) -> list[str]:
        """How each relation is worded for the checker."""
        claims = self.settings.claims
        return [claims.get(r.iri) or claims.get(r.label) or template_of(r.label) for r in relations]

    def checker_key(self, relations: list[Relation]) -> str:
        """What a deputy has to have learned from, if it is to stand in for the checker."""
        server = [self.checker_identity] if self.settings.checker_url else []
        return key(self.settings.checker, self.settings.deputy, self.templates(relations), *server)

    def engine(self, **views: Any) -> AbstractContextManager[Engine]:
        """An engine with the KB's tables, the `verdicts` and the given views."""
        views |= tables.views(self.workspace, self.kb) | {"verdicts": self.verdicts}
        return engine(None if self.is_read_only else self.workspace.scratch, threads=self.settings.workers, **views)

    def stages(self) -> dict[str, str]:
        names = ("annotations", "name_digests", "sentences", "instances", MENDS)
        return {name: stage for name in names if (stage := getattr(self, name))}

    def graph_inputs(self, shards: list[str], predicates: list[str]) -> str:
        settings = self.settings
        checked = settings.active_checker, settings.deputy, settings.claims, self.checker_identity
        published = settings.min_confidence, settings.include_kb, checked
        return _name("graph", self.instances, shards, predicates, published, self.mends, self.verdicts_key)


def _name(stage: str, *inputs: object) -> str:
    return f"{stage}-{key(_REVISIONS[stage], *inputs)}"
