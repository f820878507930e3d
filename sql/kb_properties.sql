-- A row is a predicate of the KB, with its label, its comment and the constraints that the KB declares for it.
-- Wikidata describes a property under another IRI, which `wikibase:directClaim` ties to the one in use.
WITH
predicates AS (
    SELECT DISTINCT predicate AS iri FROM kb_facts
    UNION
    SELECT subject FROM kb_triples
    WHERE regexp_matches(object, '^http://www\.w3\.org/.*Property$') OR regexp_matches(predicate, 'rdf-schema#(domain|range)$')
),
described_as AS (
    SELECT iri, iri AS subject FROM predicates
    UNION
    SELECT object, subject FROM kb_triples WHERE predicate = 'http://wikiba.se/ontology#directClaim'
),
inverses AS (
    SELECT unnest([subject, object]) AS iri, unnest([object, subject]) AS inverse
    FROM kb_triples
    WHERE predicate = 'http://www.w3.org/2002/07/owl#inverseOf'
),
declared AS (
    SELECT
        iri,
        bool_or(regexp_matches(object, 'owl#(Datatype|Annotation)Property$')) AS is_datatype,
        bool_or(object = 'http://www.w3.org/2002/07/owl#FunctionalProperty') AS is_functional,
        bool_or(object = 'http://www.w3.org/2002/07/owl#SymmetricProperty') AS is_symmetric,
        bool_or(object = 'http://www.w3.org/2002/07/owl#TransitiveProperty') AS is_transitive,
        list(DISTINCT object) FILTER (predicate = 'http://www.w3.org/2000/01/rdf-schema#domain') AS domains,
        list(DISTINCT object) FILTER (predicate = 'http://www.w3.org/2000/01/rdf-schema#range') AS ranges
    FROM described_as JOIN kb_triples USING (subject)
    GROUP BY iri
),
labels AS (
    SELECT described_as.iri, min(name) AS label
    FROM described_as JOIN kb_names ON kb_names.iri = subject
    WHERE is_label
    GROUP BY ALL
),
comments AS (
    SELECT iri, min(object) AS comment
    FROM described_as JOIN kb_triples USING (subject)
    WHERE datatype IS NOT NULL
        AND list_contains($description_predicates, predicate)
        AND split_part(coalesce(language, 'mul'), '-', 1) IN ($language, 'mul')
    GROUP BY iri
)
SELECT
    iri,
    coalesce(label, regexp_extract(iri, '[^/#:]*$')) AS label,
    coalesce(comment, '') AS comment,
    coalesce(is_datatype, false) AS is_datatype,
    coalesce(is_functional, false) AS is_functional,
    coalesce(is_symmetric, false) AS is_symmetric,
    coalesce(is_transitive, false) AS is_transitive,
    list_sort(coalesce(domains, [])) AS domains,
    list_sort(coalesce(ranges, [])) AS ranges,
    (SELECT coalesce(list(DISTINCT inverse ORDER BY inverse), []) FROM inverses WHERE inverses.iri = ids.iri) AS inverses,
    list_sort(described_as) AS described_as
FROM (SELECT iri, list(subject) AS described_as FROM described_as GROUP BY iri) AS ids
LEFT JOIN declared USING (iri)
LEFT JOIN labels USING (iri)
LEFT JOIN comments USING (iri)
ORDER BY iri
