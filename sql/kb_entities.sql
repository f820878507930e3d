-- A row is a named entity of the KB. Its types are listed with the commonest first. `popularity` counts the facts
-- that point to it, and `lot` is as in kb_facts. A term of a thesaurus or an OBO ontology is typed by those above it.
-- A class that only a domain or range uses is no entity.
WITH
schema_only AS (
    SELECT unnest(list_concat(domains, ranges)) FROM kb_properties
    EXCEPT SELECT object FROM kb_triples WHERE NOT regexp_matches(predicate, 'rdf-schema#(domain|range)$')
    EXCEPT SELECT subject FROM kb_facts
),
named AS (
    SELECT iri, first(name ORDER BY is_label DESC, name) AS label
    FROM kb_names
    WHERE iri NOT IN (SELECT unnest(described_as) FROM kb_properties) AND iri NOT IN (FROM schema_only)
    GROUP BY iri
),
typings AS (
    SELECT *, count(*) OVER (PARTITION BY type) AS members
    FROM (
        SELECT DISTINCT subject AS iri, object AS type
        FROM kb_triples
        WHERE datatype IS NULL
            AND (list_contains($type_predicates, predicate) OR (list_contains($subclass_predicates, predicate) AND (
                predicate = 'http://www.w3.org/2004/02/skos/core#broader' OR starts_with(subject, 'http://purl.obolibrary.org/obo/')
            )))
            AND NOT starts_with(object, 'http://www.w3.org/2002/07/owl#')
    )
),
typed AS (SELECT iri, list(type ORDER BY members DESC, type) AS types FROM typings GROUP BY iri),
described AS (
    SELECT subject AS iri, min(object) AS description
    FROM kb_triples
    WHERE datatype IS NOT NULL
        AND list_contains($description_predicates, predicate)
        AND split_part(coalesce(language, 'mul'), '-', 1) IN ($language, 'mul')
    GROUP BY subject
),
classes AS (
    SELECT object AS iri
    FROM kb_triples
    WHERE datatype IS NULL
        AND list_contains(list_concat($type_predicates, $subclass_predicates), predicate)
        AND predicate <> 'http://www.w3.org/2004/02/skos/core#broader'
),
cited AS (SELECT object AS iri, count(*) AS popularity FROM kb_facts GROUP BY object)
SELECT
    iri,
    label,
    coalesce(description, '') AS description,
    coalesce(types, []) AS types,
    coalesce(popularity, 0) AS popularity,
    iri IN (FROM classes) AS is_class,
    (md5_number(iri) % 60)::TINYINT AS lot
FROM named
LEFT JOIN typed USING (iri)
LEFT JOIN described USING (iri)
LEFT JOIN cited USING (iri)
ORDER BY iri
