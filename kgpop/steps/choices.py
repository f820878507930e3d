"""Which KB, model and relations a run uses. A choice that may surprise adds a note to its summary."""

from kgpop.bags.relations import read_wanted
from kgpop.errors import InputError
from kgpop.kb.tables import read_notes
from kgpop.steps.job import Job
from kgpop.workspace import models

_NAMED = 12  # relations in a note


def choose_kb(job: Job, imported: str, refused: set[str], notes: list[str]) -> str:
    if imported in refused and job.previous:
        notes.append("This version of the KB was rolled back, so the one before it is in use. --readmit takes it in.")
        return job.previous.kb
    notes += (str(note) for note in read_notes(job.workspace, imported) if note.is_loss)
    return imported


def given_model(job: Job, refused: set[str], notes: list[str]) -> str:
    """The model that `--model` names, or else the workspace's; the empty string if there is none."""
    current = job.previous.model if job.previous else ""
    if not job.settings.model:
        return current
    named = models.adopt(job.workspace, models.find(job.settings.model))
    return unless_refused(named, current, refused, notes)


def unless_refused(model: str, current: str, refused: set[str], notes: list[str]) -> str:
    if model in refused and current:
        notes.append(f"Model {model} was rolled back, so {current} stays in use. --readmit takes it in.")
        return current
    return model


def better_model(new: tuple[str, float], current: tuple[str, float], notes: list[str]) -> str:
    """Promote the new model only if its worth, on subjects that neither trained on, is no less."""
    promoted = new[1] >= current[1]
    notes.append(
        f"The new model was {'promoted' if promoted else 'not promoted'}: it scored {new[1]:.1f} on the subjects "
        f"that were set aside, and model {current[0]} scored {current[1]:.1f}."
    )
    return new[0] if promoted else current[0]


def choose_predicates(job: Job, notes: list[str]) -> list[str]:
    """The model's relations, or those of them that `--relations` lists."""
    stored, wanted = models.manifest(job.model_folder), read_wanted(job.settings.relations)
    names = {name: r["iri"] for r in stored["relations"] for name in (r["label"], r["iri"])}
    left_out = sorted(stored["left_out"], key=lambda r: -r["facts"])
    if left_out:
        listed = ", ".join(f"{r['label']} ({r['facts']})" for r in left_out[:_NAMED])
        more = f" and {len(left_out) - _NAMED} more, in the model's report" if len(left_out) > _NAMED else ""
        notes.append(f"Left out for having too few aligned facts: {listed}{more}.")
    tried = {r[field] for r in left_out for field in ("iri", "label")}
    if unknown := [name for name in wanted or () if name not in names and name not in tried]:
        notes.append(f"The model was not trained on {', '.join(unknown[:_NAMED])}. Run with --retrain to add them.")
    if predicates := sorted({iri for name, iri in names.items() if wanted is None or name in wanted}):
        return predicates
    raise InputError(f"The model knows none of the relations in {job.settings.relations}. Run with --retrain.")
