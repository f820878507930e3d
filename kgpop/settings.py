"""Every setting, read from flags, then `KGPOP_*` variables, then `kgpop.toml`."""

import codecs
import difflib
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict, SettingsError

from kgpop.dates import Order
from kgpop.errors import InputError
from kgpop.locations import is_remote, location

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_DEPUTY = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
DEFAULT_CHECKER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
RESOURCES = frozenset({"workers", "device", "dask"})  # the settings that are a machine's, and not a graph's
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_WDT = "http://www.wikidata.org/prop/direct/"


def _schema(term: str) -> list[str]:
    return [f"http://schema.org/{term}", f"https://schema.org/{term}"]


def _deputy_for(given: dict[str, Any]) -> str:
    return DEFAULT_DEPUTY if given["checker"] == DEFAULT_CHECKER else ""


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_location(value: Any) -> Path:
    if not (isinstance(value, str | Path) or is_remote(value)):
        raise ValueError("give a path or an s3:// URL")
    return location(value)


def _as_location_or_url(value: Any) -> Path | str:
    return _checked_url(value) if re.match("https?://", str(value)) else _as_location(value)


def _checked_catalog(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("postgresql", "postgres") or parts.password or "password=" in parts.query:
        raise ValueError("give a URL such as postgresql://user@host/database, and the password in PGPASSWORD")
    return "postgresql" + url.removeprefix(parts.scheme)


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError("give the name of an encoding, such as windows-1251") from None


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise ValueError("give an http or https URL without a user or password, which go in environment variables")
    return url


def _origin(url: str) -> str:
    return "://".join(urlsplit(url)[:2]).lower()


Url = Annotated[str, AfterValidator(_checked_url)]
_AS_TEXT = PlainSerializer(str, when_used="json")
Location = Annotated[Path, PlainValidator(_as_location), _AS_TEXT]
LocationOrUrl = Annotated[Path | str, PlainValidator(_as_location_or_url), _AS_TEXT]


class Described(BaseModel, extra="forbid", frozen=True):
    """A relation of kgpop.toml's table `relations`."""

    comment: str = Field("", validation_alias=AliasChoices("comment", "description"))
    domain: str = ""
    range: str = ""
    iri: str = ""
    symmetric: bool = False
    functional: bool = False


def _as_described(value: Any) -> Any:
    return {"comment": value} if isinstance(value, str) else value


class Settings(BaseSettings):
    """The settings of one command. `docs/settings.md` describes each."""

    model_config = SettingsConfigDict(env_prefix="KGPOP_", extra="forbid", frozen=True)

    workspace: Location = Path("workspace")
    catalog: Annotated[str, AfterValidator(_checked_catalog)] | None = None
    corpus: Annotated[list[Location], NoDecode, BeforeValidator(_as_list)] = []
    kb: Annotated[list[LocationOrUrl], NoDecode, BeforeValidator(_as_list)] = []
    relations: Path | None = None
    descriptions: dict[str, Annotated[Described, BeforeValidator(_as_described)]] = {}
    model: Location | None = None
    retrain: bool = False
    prune: bool = False
    confirm_retractions: bool = False
    readmit: bool = False

    min_confidence: float = Field(0.8, ge=0.1, le=1)
    base_iri: str = Field("urn:kgpop:", pattern=r'^[A-Za-z][A-Za-z0-9+.-]*:[^\s<>"{}|\\^`]*$')
    include_kb: bool = False
    new_entities: bool | list[str] = True

    columns: dict[Literal["text", "id", "title", "date", "url"], str] = {}
    date_order: Order | None = None
    legacy_encoding: Annotated[str, AfterValidator(_known_encoding)] = "windows-1252"

    language: Annotated[str, AfterValidator(lambda tag: re.split("[-_]", tag.strip().lower())[0])] = "en"  # of en-GB
    label_predicates: list[str] = [f"{_RDFS}label", f"{_SKOS}prefLabel", *_schema("name")]
    alias_predicates: list[str] = [f"{_SKOS}altLabel", f"{_SKOS}hiddenLabel", *_schema("alternateName")]
    description_predicates: list[str] = [*_schema("description"), f"{_RDFS}comment", f"{_SKOS}definition"]
    type_predicates: list[str] = [f"{_RDF}type", f"{_WDT}P31"]
    subclass_predicates: list[str] = [f"{_RDFS}subClassOf", f"{_WDT}P279", f"{_SKOS}broader"]

    spacy_model: str = "en_core_web_md"
    encoder: str = DEFAULT_ENCODER
    encoder_layers: int = Field(default_factory=lambda given: 3 * (given["encoder"] == DEFAULT_ENCODER), ge=0)
    encoder_heads: int = Field(default_factory=lambda given: 4 * (given["encoder"] == DEFAULT_ENCODER), ge=0)
    encoder_neurons: int = Field(default_factory=lambda given: 384 * (given["encoder"] == DEFAULT_ENCODER), ge=0)
    second_look: bool = True
    checker: str = DEFAULT_CHECKER
    deputy: str = Field(default_factory=_deputy_for)
    claims: dict[str, Annotated[str, Field(pattern=r"\{subject\}.*\{object\}|\{object\}.*\{subject\}")]] = {}
    reader: Literal["auto", "checker", "network"] = "auto"
    checker_url: Url | None = None
    checker_model: str = ""
    checker_concurrency: int = Field(4, ge=1, le=256)
    checker_price: float = Field(0, ge=0)
    min_aligned_facts: int = Field(20, ge=3)
    seed: int = 0

    store_url: Url | None = None
    store_query_url: Url | None = None
    store_secret: str | None = None
    allow_origins: Annotated[list[Annotated[Url, AfterValidator(_origin)]], NoDecode, BeforeValidator(_as_list)] = []
    query_seconds: float = Field(60, gt=0)
    query_megabytes: float = Field(100, gt=0)

    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 4), ge=1)
    dask: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32"] = "auto"
    keep_snapshots: int = Field(3, ge=2)
    notify_block: str | None = None
    shard_chars: int = Field(1_000_000, ge=1)

    @property
    def active_checker(self) -> str:
        return self.checker if self._has_claims else ""

    @property
    def _has_claims(self) -> bool:
        """Claims are made from English labels, so another language needs its own `claims`."""
        return self.language == "en" or bool(self.claims)

    @classmethod
    def load(cls, project: Path = Path(), /, **flags: Any) -> Self:
        """Merge the three sources. Paths in `project`'s kgpop.toml are relative to it; a flag of None is unset."""
        file = project / "kgpop.toml"
        try:
            written = tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}
            if isinstance(written.get("relations"), dict):
                written["descriptions"] = written.pop("relations")
            given = EnvSettingsSource(cls)() | {name: value for name, value in flags.items() if value is not None}
            settings = cls(**(written | given))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{file} is not TOML in UTF-8: {error}. Mend it and run again.") from None
        except SettingsError as error:
            raise InputError(f'A KGPOP_* variable is not valid: {error}. Write a list as JSON: ["a", "b"].') from None
        except ValidationError as error:
            problems = (problem for problem in error.errors() if problem["type"] != "default_factory_not_called")
            raise InputError("\n".join(map(_explain, problems))) from None
        if "language" not in settings.model_fields_set:
            settings = settings.model_copy(update={"language": _language_of(settings.spacy_model)})
        return settings._with_absolute_paths(project, set(given))

    def _with_absolute_paths(self, project: Path, given: set[str]) -> Self:
        def absolute(name: str, value: Any) -> Any:
            if isinstance(value, list):
                return [absolute(name, item) for item in value]
            base = Path() if name in given else project
            return (base / value.expanduser()).resolve() if isinstance(value, Path) else value

        return self.model_copy(update={name: absolute(name, value) for name, value in self})


def _language_of(spacy_model: str) -> str:
    """A pipeline's folder records its language, and a published pipeline's name starts with it."""
    meta = Path(spacy_model, "meta.json")
    if meta.is_file():
        return str(json.loads(meta.read_text("utf-8"))["lang"])
    return named[1] if (named := re.match("([a-z]{2,3})_", spacy_model)) else "en"


def _explain(problem: Any) -> str:
    name = str(problem["loc"][0])
    if name == "descriptions" and len(place := problem["loc"]) > 1:
        return (
            f"The relation {place[1]!r} of kgpop.toml is unclear{f' at {place[2]}' if place[2:] else ''}. "
            f"Give it a comment, or a table with any of {', '.join(Described.model_fields)}."
        )
    if problem["type"] != "extra_forbidden":
        shown = re.sub(r"(?<=://).*(?=@)|(?<=password=)[^&]*", "***", repr(problem["input"]))
        return f"The setting {name} cannot be {shown}: {problem['msg'].removeprefix('Value error, ')}."
    close = difflib.get_close_matches(name, Settings.model_fields, n=1)
    return f"There is no setting {name!r}. " + (f"Did you mean {close[0]!r}?" if close else "See docs/settings.md.")
