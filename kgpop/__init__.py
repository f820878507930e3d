"""Grow a knowledge graph from text, learning from the graph itself."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kgpop.api import Project, Report, Status
    from kgpop.bagfiles.commands import evaluate, train

from kgpop.errors import KgpopError

__all__ = ["KgpopError", "Project", "Report", "Status", "evaluate", "train"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `kgpop.models` needs none of its libraries."""
    if name not in __all__:
        raise AttributeError(f"module 'kgpop' has no attribute {name!r}")
    return getattr(import_module("kgpop.bagfiles.commands" if name in ("train", "evaluate") else "kgpop.api"), name)
