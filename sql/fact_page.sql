-- A row is one of $count of the `chosen` triples, the surest first, with the `total` count of them.
SELECT subject, predicate, object, subject_label, predicate_label, object_label, confidence, status, in_kb, (SELECT count(*) FROM chosen) AS total
FROM chosen
ORDER BY confidence DESC, subject_label, subject, predicate, object
LIMIT $count OFFSET $skip
