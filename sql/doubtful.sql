-- A row is a candidate that would be published and that the checker has to confirm, with its first sentences.
-- The networks are trusted alone where they score $sure or more for a relation that they learned from $well_learned facts.
SELECT bag, relation, evidence[:$sentences] AS evidence
FROM fused JOIN relations USING (relation) JOIN candidates USING (bag, relation)
WHERE confidence >= $min_confidence AND list_contains($predicates, iri) AND (facts < $well_learned OR fused.score < $sure)
