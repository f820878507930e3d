-- A row is a candidate that would be published and that the checker has to confirm, with its first sentences and a hash
-- of all that the answer depends on. The networks are trusted alone from the score that is `$sure` for its relation.
SELECT
    bag, relation, evidence[:$sentences] AS evidence, fused.score,
    hash(evidence[:$sentences], $checker) AS digest
FROM fused JOIN relations USING (relation) JOIN candidates USING (bag, relation)
WHERE confidence >= $min_confidence AND list_contains($predicates, iri) AND fused.score < $sure[relation + 1]
