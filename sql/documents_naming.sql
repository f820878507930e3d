-- A row is a document whose text or title has $name, or one of the KB's names for what it names.
WITH names AS (
    SELECT lower($name) AS name
    UNION
    SELECT lower(name) FROM kb_names WHERE iri IN (SELECT iri FROM kb_names WHERE lower(name) = lower($name) OR iri = $name)
)
SELECT id FROM documents
WHERE EXISTS (FROM names WHERE contains(lower(concat(title, ' ', text)), name))
ORDER BY id
LIMIT 1
