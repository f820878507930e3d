"""Say at which step a triple that is no candidate was lost."""

from kgpop.bags.relations import Relation
from kgpop.errors import InputError
from kgpop.graph.snapshot import SnapshotFiles


def why_missing(files: SnapshotFiles, subject: str, predicate: str, object: str) -> str:
    try:
        relation_called(files, predicate)
    except InputError as error:
        return str(error)
    with files.engine() as db:
        db.attach(sentences=files.sentences)
        sides = []
        for name in (subject, object):
            found = db.rows("sought", name=name)
            sides.append({row["input"]: row for row in found if row["is_linked"]})
            if found and not sides[-1]:
                return (
                    f"{name!r} is not linked: in {found[0]['document']} it was taken for another entity than the "
                    f"KB's, {found[0]['label']!r}. Give the KB's entity a type, a description or that alias."
                )
            if not found and (documents := db.rows("documents_naming", name=name)):
                return (
                    f"{name!r} was not found as an entity beside another, though {documents[0]['id']} has the words. "
                    "If it is one, add it to the KB."
                )
            if not found:
                return f"{name!r} was not found: no document has that name. Check its spelling."
    if not (shared := [row for input_, row in sides[0].items() if input_ in sides[1]]):
        return f"Both entities were found, but {subject!r} and {object!r} are never in one sentence."
    return (
        "It scored low: no sentence was read as stating it with a confidence of 0.1 or more. "
        f"{shared[0]['document']} has both in: {' '.join(shared[0]['text'].split())!r} "
        "If that states it, see the relation's claims and classes in `kgpop check`."
    )


def relation_called(files: SnapshotFiles, name: str) -> Relation:
    relations = files.relations
    for relation in (r for r in relations if name.strip("<>").lower() in names_of(r.iri, r.label)):
        return relation
    raise InputError(f"{name!r} is none of the relations that are read: {', '.join(r.label for r in relations)}.")


def names_of(iri: str, label: str) -> set[str]:
    """What a user may call a relation, in lower case."""
    return {name.lower() for name in (iri, label, iri.replace("#", "/").replace(":", "/").rpartition("/")[2])}
