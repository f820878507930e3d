-- A row is one of the `reviews` that can have no effect: its relation is not read, or it accepts what is no candidate.
SELECT subject, predicate, object
FROM reviews LEFT JOIN facts USING (subject, predicate, object)
WHERE NOT list_contains($predicates, predicate) OR (reviews.verdict = 'accept' AND status IS NULL)
