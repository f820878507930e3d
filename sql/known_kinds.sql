-- A row counts the subjects, or the objects, of a relation's known facts that the `sentences` show to be of one kind.
-- A KB's term has no kind to speak of, so its class stands for one.
WITH
mentioned AS (
    SELECT entity, mode(kind ORDER BY kind) AS kind, mode(type ORDER BY type) AS type
    FROM (
        SELECT m.entity, if(m.kind IN ('', 'concept'), NULL, m.kind) AS kind, m.types[2] AS type
        FROM (SELECT unnest(mentions) AS m FROM sentences)
        WHERE m.lot IS NOT NULL
    )
    GROUP BY entity
),
serving AS (
    SELECT predicate, unnest(['subject', 'object']) AS role, unnest([subject, object]) AS entity
    FROM kb_facts WHERE list_contains($predicates, predicate)
)
SELECT predicate, role, coalesce(kind, type) AS kind, kind IS NULL AS is_type, count(*) AS uses
FROM serving JOIN mentioned USING (entity)
WHERE coalesce(kind, type) IS NOT NULL
GROUP BY ALL
ORDER BY ALL
