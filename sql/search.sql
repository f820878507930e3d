-- A row is an entity of the published graph whose label or alias holds all the $words, or whose IRI is $text.
WITH
uses AS (
    SELECT unnest([subject, object]) AS iri, unnest([subject_label, object_label]) AS label, unnest([subject_kind, object_kind]) AS kind
    FROM facts WHERE status = 'published'
),
entities AS (SELECT iri, min(label) AS label, min(kind) AS kind, count(*) AS facts FROM uses WHERE kind <> 'date' GROUP BY iri),
names AS (SELECT iri, label AS name FROM entities UNION ALL SELECT iri, name FROM kb_names SEMI JOIN entities USING (iri)),
matches AS (
    SELECT iri, bool_or(folded = lower(strip_accents($text))) AS is_exact
    FROM (SELECT iri, lower(strip_accents(name)) AS folded FROM names)
    WHERE iri = $text OR $text = '' OR list_bool_and([contains(folded, lower(strip_accents(word))) FOR word IN $words::VARCHAR[]])
    GROUP BY iri
)
SELECT iri, entities.label, kind, facts, coalesce(description, '') AS description
FROM matches JOIN entities USING (iri) LEFT JOIN kb_entities USING (iri)
ORDER BY is_exact DESC, facts DESC, entities.label, iri
LIMIT 20
