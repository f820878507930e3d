-- A row is one of the `verdicts` that can have no effect: its relation is not read, or it accepts a fact without evidence.
SELECT verdicts.reviewed_at
FROM verdicts LEFT JOIN facts USING (subject, predicate, object)
WHERE NOT list_contains($predicates, predicate) OR (verdicts.verdict = 'accept' AND verdicts.cited IS NULL AND status IS NULL)
