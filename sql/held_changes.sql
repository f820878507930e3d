-- A row is a fact that a run added or retracted, between two of the `held_entities`.
FROM changes
WHERE subject IN (FROM held_entities) AND object IN (FROM held_entities)
ORDER BY change DESC, confidence DESC, subject, predicate, object
