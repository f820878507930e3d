-- A row is one of the most confident triples that contradict the KB, with the KB's own value.
SELECT subject_label AS subject, predicate_label AS relation, object_label AS "text says", coalesce(label, replace(rival, 'urn:kgpop:date:', '')) AS "KB says", confidence
FROM facts LEFT JOIN kb_entities ON iri = rival
WHERE status = 'conflict'
ORDER BY confidence DESC, facts.subject, object
LIMIT 10
