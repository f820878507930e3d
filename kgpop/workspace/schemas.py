"""The tables that stages hand to each other. Offsets are half-open code points into the document's text.
Those in a separate title are negative, as `kgpop.titles` has it.

Every table of a document shard has a `version` column, the hash of the document's id and content, so the rows of
one document can be dropped from all of them alike.
"""

import pyarrow as pa

_INTS = pa.list_(pa.int32())

_GIVEN = pa.struct(
    [*((edge, pa.int32()) for edge in ("start", "end")), *((name, pa.string()) for name in ("label", "id", "field"))]
)

DOCUMENTS = pa.schema(
    [
        ("version", pa.string()),
        ("id", pa.string()),
        ("title", pa.string()),
        ("text", pa.string()),
        ("sha256", pa.string()),  # of the text in UTF-8
        ("date", pa.string()),  # as 1815-12-10 or 1815
        ("url", pa.string()),
        ("pages", _INTS),  # where each page of a PDF starts
        ("mentions", pa.list_(_GIVEN)),  # those that its record brings
    ]
)

_RECOGNISED = pa.struct(
    [
        ("first", pa.int32()),
        ("last", pa.int32()),
        ("label", pa.string()),
        ("id", pa.string()),  # as its record gives it
    ]
)

ANNOTATIONS = pa.schema(
    [
        ("version", pa.string()),
        ("starts", _INTS),  # of each token
        ("ends", _INTS),
        ("sentences", _INTS),  # each sentence's first token
        ("entities", pa.list_(_RECOGNISED)),
    ]
)

MENTION = pa.struct(
    [
        ("first", pa.int32()),  # tokens of the sentence
        ("last", pa.int32()),
        ("span", _INTS),
        ("antecedent", _INTS),  # the span of the name, for a pronoun or a phrase such as "the film"
        ("form", pa.string()),
        ("entity", pa.string()),
        ("label", pa.string()),
        ("lot", pa.int8()),  # see sql/kb_facts.sql; null for an entity that the KB lacks
        ("kind", pa.string()),
        ("sort", pa.string()),
        ("cues", pa.list_(pa.string())),  # what the text shows of it, for the networks
        ("types", pa.list_(pa.string())),  # what the KB adds
        ("linking", pa.float32()),  # the certainty of the link, or that the KB lacks it
        ("coreference", pa.float32()),  # the certainty that it refers to the name before it
        ("is_hedged", pa.bool_()),
        ("list", pa.int32()),  # shared by the members of "A, B and C"; else 0
        ("describes", _INTS),  # for a demonym, the places in the sentence's mentions of those that it describes
        ("unrelated", _INTS),  # the places of those that a list keeps it from having a fact with
        ("is_wanted", pa.bool_()),  # false for a new entity that the setting new_entities leaves out
    ]
)

SENTENCES = pa.schema(
    [
        ("version", pa.string()),
        ("document", pa.string()),
        ("start", pa.int32()),
        ("page", pa.int32()),
        ("text", pa.string()),
        ("key", pa.int64()),  # a hash of the words, which copies of a sentence share
        ("input", pa.int64()),  # a hash of all that its scores depend on
        ("words", pa.list_(pa.string())),
        ("starts", _INTS),
        ("mentions", pa.list_(MENTION)),
    ]
)

ARGUMENT = pa.struct(
    [
        *(MENTION.field(name) for name in ("first", "span", "antecedent", "form", "entity", "label", "kind", "sort")),
        *(MENTION.field(name) for name in ("linking", "coreference", "list")),
        ("stands_for", pa.string()),  # the entity's label, if the mention is a pronoun, a phrase or a demonym
        ("at", pa.int32()),  # its place in the sentence's mentions
        ("is_known", pa.bool_()),  # whether the networks saw it as an entity of the KB
        ("is_topic", pa.bool_()),
    ]
)

NO_CANDIDATES = pa.schema([("bag", pa.uint64()), ("digest", pa.uint64())]).empty_table()  # see sql/candidates.sql

# What the checker makes of a candidate: how many of its sentences to pass over, and the entailment of the next.
CHECKS = pa.schema(
    [
        ("bag", pa.uint64()),
        ("relation", pa.int16()),
        ("digest", pa.uint64()),  # see sql/doubtful.sql
        ("skipped", pa.int8()),
        ("entailment", pa.float32()),
    ]
)

INSTANCES = pa.schema(
    [
        *(SENTENCES.field(name) for name in ("version", "document", "start", "page", "text", "key", "input")),
        ("head", ARGUMENT),
        ("tail", ARGUMENT),
        ("readings", pa.list_(pa.struct([("relation", pa.int16()), ("score", pa.float32())]))),
        ("keywords", pa.list_(_INTS)),  # spans of the tokens that IKSA weighs above the mean
        ("vector", pa.binary()),  # IKSA's, in float16; null where the checker read it
    ]
)

READINGS = pa.schema(  # of pairs of mentions, from which sql/instances.sql makes `INSTANCES`
    [
        ("input", pa.int64()),
        *((place, pa.int32()) for place in ("head_at", "tail_at")),
        *(INSTANCES.field(name) for name in ("readings", "vector")),
        ("keywords", _INTS),
        ("kinds", pa.list_(pa.string())),  # where the reader knows better than the linker
    ]
)

_TRIPLE = [(part, pa.string()) for part in ("subject", "predicate", "object")]
_VERDICT = [("verdict", pa.string()), ("reviewed_at", pa.string())]
_PLACE = [("document", pa.string()), ("start", pa.int32()), ("subject_span", _INTS), ("object_span", _INTS)]
_NAME = pa.struct([("label", pa.string()), ("kind", pa.string())])
_CITED = [
    ("end", pa.int64()),
    ("page", pa.int32()),
    ("text", pa.string()),
    ("subject_antecedent", _INTS),
    ("object_antecedent", _INTS),
]

_SEEN = pa.struct([*_PLACE, ("md5", pa.string()), ("asked", pa.bool_())])
_LINK = pa.struct(  # see kgpop/link/mends.py
    [
        *((name, pa.string()) for name in ("target", "label", "kind", "words", "entity", "document", "sentence")),
        *((edge, pa.int32()) for edge in ("start", "end")),
    ]
)

REVIEWS = pa.schema([*_TRIPLE, *_VERDICT, ("evidence", _SEEN), ("mend", pa.string())])

MENDS = pa.schema(
    [
        *((name, pa.string()) for name in ("id", "kind", "made_at", "summary")),
        ("links", pa.list_(_LINK)),
        ("reviews", pa.list_(pa.struct(_TRIPLE))),
    ]
)

VERDICTS = pa.schema(  # see sql/verdicts.sql
    [
        *_TRIPLE,
        *_VERDICT,
        ("asked", pa.bool_()),
        ("input", pa.int64()),
        ("head_at", pa.int32()),
        ("tail_at", pa.int32()),
        ("subject_name", _NAME),
        ("object_name", _NAME),
        ("cited", pa.struct([*_PLACE, *_CITED, ("names", pa.list_(pa.string())), ("keywords", pa.list_(_INTS))])),
    ]
)

MENTIONS = pa.schema(  # as `kgpop export --mentions` gives them
    [
        ("document", pa.string()),
        *((edge, pa.int32()) for edge in ("start", "end")),
        *((name, pa.string()) for name in ("text", "form", "entity", "label")),
        ("in_kb", pa.bool_()),
        ("field", pa.string()),
    ]
)
