-- A row is a pair of the training sample that a person has judged, as a lesson for the reader.
SELECT input, head_at, tail_at, relation, verdict = 'accept' AS is_true, is_true::FLOAT AS entailment
FROM verdicts JOIN relations ON predicate = iri SEMI JOIN training_sample USING (input)
ORDER BY ALL
