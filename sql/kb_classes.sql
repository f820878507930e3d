-- A row is a class in use or in a domain or range, with its name and its superclasses, the nearest first. A class without a label is named
-- by the end of its IRI. The depth limit also ends cycles.
WITH RECURSIVE
parents AS (
    SELECT subject AS class, object AS parent
    FROM kb_triples
    WHERE datatype IS NULL AND list_contains($subclass_predicates, predicate)
),
chains AS (
    SELECT object AS iri, object AS ancestor, 0 AS depth
    FROM kb_triples
    WHERE datatype IS NULL
        AND (list_contains(list_concat($type_predicates, $subclass_predicates), predicate) OR regexp_matches(predicate, 'rdf-schema#(domain|range)$'))
    UNION
    SELECT iri, parent, depth + 1 FROM chains JOIN parents ON ancestor = class WHERE depth < 12
),
nearest AS (SELECT iri, ancestor, min(depth) AS depth FROM chains GROUP BY ALL),
labels AS (SELECT iri, min(name) AS label FROM kb_names WHERE is_label GROUP BY iri)
SELECT
    iri,
    coalesce(
        label, replace(regexp_replace(regexp_extract(iri, '[^/#:]*$'), '([a-z])([A-Z])', '\1 \2', 'g'), '_', ' ')
    ) AS label,
    list(ancestor ORDER BY depth, ancestor) AS ancestors
FROM nearest LEFT JOIN labels USING (iri)
GROUP BY ALL
ORDER BY iri
