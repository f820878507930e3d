-- A row is one name of an entity, class or property: a label or an alias, in the workspace's language or in none.
-- An entity without one takes its labels in other languages, or else the end of its IRI, if that reads as a name.
WITH
given AS (
    SELECT
        subject AS iri,
        -- Some dumps escape a name twice, which leaves "Qu\u00E9bec" in it.
        trim(if(regexp_matches(object, '\\u[0-9A-Fa-f]{4}'), coalesce(try(('"' || object || '"')::JSON ->> '$'), object), object)) AS name,
        list_contains($label_predicates, predicate) AS is_label,
        split_part(coalesce(language, 'mul'), '-', 1) IN ($language, 'mul') AS is_own
    FROM kb_triples
    WHERE datatype IS NOT NULL AND trim(object) <> '' AND list_contains(list_concat($label_predicates, $alias_predicates), predicate)
),
chosen AS (
    FROM given WHERE is_own
    UNION ALL
    FROM given WHERE is_label AND iri NOT IN (SELECT iri FROM given WHERE is_own)
),
nameless AS (
    SELECT iri, try(url_decode(regexp_extract(iri, '[^/#:]*$'))) AS local
    FROM (SELECT DISTINCT unnest([subject, object]) AS iri FROM kb_facts) ANTI JOIN chosen USING (iri)
    WHERE regexp_matches(local, '^\p{Lu}[^0-9]*\p{Ll}[^0-9]*$')
)
SELECT iri, name, bool_or(is_label) AS is_label
FROM (
    SELECT iri, name, is_label FROM chosen
    UNION ALL
    SELECT iri, if(contains(local, '_'), replace(local, '_', ' '), regexp_replace(local, '(\p{Ll}{2})(\p{Lu})', '\1 \2', 'g')), true FROM nameless
)
GROUP BY ALL
ORDER BY ALL
