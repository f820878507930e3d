-- A row is a candidate triple whose parts have the given IRIs, or the given labels or aliases in any case.
WITH
called AS (
    SELECT iri, lower(name) AS name FROM kb_names WHERE lower(name) IN (lower($subject), lower($object))
),
labels AS (SELECT iri, label FROM kb_entities UNION ALL SELECT object, object_label FROM facts)
SELECT facts.*, (SELECT min(label) FROM labels WHERE iri = rival) AS rival_label
FROM facts
WHERE (subject = $subject OR lower(subject_label) = lower($subject) OR subject IN (SELECT iri FROM called WHERE name = lower($subject)))
    AND (object = $object OR lower(object_label) = lower($object) OR object IN (SELECT iri FROM called WHERE name = lower($object)))
    AND (predicate = $predicate OR lower($predicate) IN (lower(predicate_label), lower(regexp_extract(predicate, '[^/#:]*$'))))
