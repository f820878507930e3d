-- A row is an entity of the KB or of the documents whose IRI or name is $name. Those that are mentioned hide the others.
WITH
known AS (
    SELECT iri, label FROM kb_entities WHERE iri = $name OR iri IN (SELECT iri FROM kb_names WHERE lower(name) = lower($name))
),
mentioned AS (
    SELECT m.entity AS iri, min(m.label) AS label, mode(m.kind ORDER BY m.kind) AS kind, bool_or(m.lot IS NOT NULL) AS in_kb
    FROM (SELECT unnest(mentions) AS m FROM sentences)
    WHERE m.kind <> 'date' AND (m.entity = $name OR lower(m.label) = lower($name) OR m.entity IN (SELECT iri FROM known))
    GROUP BY m.entity
)
FROM mentioned
UNION ALL
SELECT iri, label, '', true FROM known WHERE NOT EXISTS (FROM mentioned)
ORDER BY iri
