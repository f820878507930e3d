-- A row is a published fact about the entity $iri, its own facts first, with the `total` count of them.
SELECT subject, predicate, object, subject_label, predicate_label, object_label, object_kind, confidence, in_kb, count(*) OVER () AS total
FROM facts
WHERE status = 'published' AND $iri IN (subject, object)
ORDER BY subject <> $iri, predicate_label, confidence DESC, subject_label, object_label, subject, object
LIMIT $count OFFSET $skip
