-- A row is an entity of the published graph whose label or alias matches all the $patterns, or whose IRI is $text,
-- with the `total` count of them.
WITH
uses AS (
    SELECT unnest([subject, object]) AS iri, unnest([subject_label, object_label]) AS label, unnest([subject_kind, object_kind]) AS kind
    FROM facts WHERE status = 'published'
),
entities AS (SELECT iri, min(label) AS label, min(kind) AS kind, count(*) AS facts FROM uses WHERE kind <> 'date' GROUP BY iri),
names AS (SELECT iri, label AS name FROM entities UNION ALL SELECT iri, name FROM kb_names SEMI JOIN entities USING (iri)),
matches AS (
    SELECT iri, bool_or(regexp_full_match(folded, array_to_string($patterns::VARCHAR[], ' ?'))) AS is_exact,
        bool_or(regexp_matches(folded, '(^| )' || $longest)) AS opens_a_word
    FROM (SELECT iri, regexp_replace(lower(strip_accents(name)), '[''’.\-]', '', 'g') AS folded FROM names)
    WHERE iri = $text OR $text = '' OR (len($patterns::VARCHAR[]) > 0 AND regexp_matches(folded, $longest)
        AND list_bool_and([regexp_matches(folded, pattern) FOR pattern IN $patterns::VARCHAR[]]))
    GROUP BY iri
)
SELECT iri, entities.label, kind, facts, coalesce(description, '') AS description, count(*) OVER () AS total
FROM matches JOIN entities USING (iri) LEFT JOIN kb_entities USING (iri)
ORDER BY is_exact DESC, opens_a_word DESC, facts DESC, entities.label, iri
LIMIT $count OFFSET $skip
