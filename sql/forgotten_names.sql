-- A row is one of the $names that stands in a document with one of these $versions, and in no other and not in the KB.
WITH
texts AS (SELECT lower(concat(title, ' ', text)) AS text, list_contains($versions::VARCHAR[], version) AS is_gone FROM documents),
theirs AS MATERIALIZED (
    FROM (SELECT DISTINCT unnest($names::VARCHAR[]) AS name)
    WHERE EXISTS (FROM texts WHERE is_gone AND contains(text, lower(name))) AND lower(name) NOT IN (SELECT lower(name) FROM kb_names)
)
FROM theirs WHERE NOT EXISTS (FROM texts WHERE NOT is_gone AND contains(text, lower(name)))
