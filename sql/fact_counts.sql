-- A row is one of the $wanted relations, or of all, with the count of its facts. The one with most comes first.
SELECT iri, count(subject) AS facts
FROM kb_properties LEFT JOIN kb_facts ON predicate = iri
WHERE $wanted::VARCHAR[] IS NULL OR list_has_any($wanted::VARCHAR[], [iri, label])
GROUP BY iri
ORDER BY facts DESC, iri
