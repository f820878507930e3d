"""Grow a knowledge graph from text, learning from the graph itself."""

from kgpop.errors import KgpopError
lazy from kgpop.api import Project, Report, Status
lazy from kgpop.bagfiles.commands import evaluate, train

__all__ = ["KgpopError", "Project", "Report", "Status", "evaluate", "train"]
