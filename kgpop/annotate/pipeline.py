"""Find, fetch and load the spaCy pipeline."""

import asyncio
import re
import tempfile
from functools import cache
from pathlib import Path

import filelock
import platformdirs
import spacy
from spacy.tokenizer import Tokenizer
from thinc.api import NumpyOps
lazy from rattler.networking import Client
lazy from rattler.package_streaming import download_and_extract

from kgpop.annotate.ner import Recogniser
from kgpop.errors import InputError
from kgpop.models.device import Device

# spaCy's models are not on PyPI. These are conda-forge's builds, with their SHA-256.
_VERSION = "3.8.0"
_URL = "https://conda.anaconda.org/conda-forge/noarch/spacy-model-{name}-{version}-pyhd8ed1ab_0.conda"
_SHA256 = {
    "en_core_web_sm": "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121",
    "en_core_web_md": "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c",
    "de_core_news_sm": "5b21a34874c4b6c77b34f3df43e5c95c6215551d92961ddaaf208f4887ab9dfc",
}
_CACHED_WORDS = 500_000  # spaCy stops at 10,000, and then splits most words anew each time
_UNUSED = ["tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"]


def locate(name: str) -> str:
    """Return what `spacy.load` needs for a pipeline, fetching a known one into the user's cache once."""
    if spacy.util.is_package(name) or Path(name, "config.cfg").is_file():
        return name
    if name not in _SHA256:
        raise InputError(
            f"The spaCy pipeline {name!r} is neither installed nor a folder. Install it with "
            f"`python -m spacy download {name}`, or set spacy_model to one of {', '.join(_SHA256)}."
        )
    folder = platformdirs.user_cache_path("kgpop", ensure_exists=True) / f"{name}-{_VERSION}"
    if not folder.exists():
        with filelock.FileLock(f"{folder}.lock"):  # the workers all ask at once
            if not folder.exists():
                _fetch(name, folder)
    return str(folder)


def _fetch(name: str, folder: Path) -> None:
    url = _URL.format(name=name, version=_VERSION)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        try:
            digest, _ = asyncio.run(download_and_extract(Client(), url, Path(scratch)))
        except Exception as error:  # rattler's errors share no base class
            raise InputError(
                f"Could not fetch the spaCy pipeline from {url}: {error}. Check the network, "
                f"or install it with `python -m spacy download {name}`."
            ) from error
        if digest.hex() != _SHA256[name]:
            raise InputError(f"{url} does not have the expected hash. Install {name} with `python -m spacy download`.")
        Path(scratch, "site-packages", name, folder.name).rename(folder)


@cache
def load(name: str, precision: str = "auto") -> Recogniser:
    """Load a pipeline with only what NER needs, once in each process."""
    nlp = spacy.load(locate(name), exclude=_UNUSED)
    if "ner" not in nlp.pipe_names:
        raise InputError(f"The spaCy pipeline {name!r} has no `ner` component. Set spacy_model to one that has.")
    if infixes := getattr(nlp.tokenizer, "infix_finditer", None):  # so that a dash parts two years
        nlp.tokenizer.infix_finditer = re.compile(rf"{infixes.__self__.pattern}|(?<=\d)[–—](?=\d)").finditer  # type: ignore[union-attr]
    ops = NumpyOps(use_blis=False)  # thinc's own BLIS has no kernels for recent processors
    for layer in nlp.get_pipe("ner").model.walk():  # type: ignore[attr-defined]
        layer.ops = ops
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.max_cache_size = _CACHED_WORDS
    for shared in {"tok2vec", "transformer"} & set(nlp.pipe_names):
        if "ner" not in nlp.get_pipe(shared).listening_components:  # type: ignore[attr-defined]
            nlp.remove_pipe(shared)
    return Recogniser(nlp, Device.choose("cpu", precision))
