-- A row is a quad of the KB, in the plain way: with what its vocabularies imply, and without the nodes that are no
-- entities, such as pages, label and statement nodes, annotations of axioms, and obsolete terms.
WITH
unreal AS (
    SELECT node FROM kb_pages WHERE role = 'page'
    UNION
    SELECT subject FROM kb_read
    WHERE predicate IN ('http://www.w3.org/2008/05/skos-xl#literalForm', 'http://www.w3.org/2002/07/owl#annotatedSource', 'http://wikiba.se/ontology#rank')
        OR object IN ('http://www.w3.org/2002/07/owl#Ontology', 'http://wikiba.se/ontology#Reference')
        OR (predicate = 'http://www.w3.org/2002/07/owl#deprecated' AND object IN ('true', '1') AND starts_with(subject, 'http://purl.obolibrary.org/obo/'))
    UNION
    SELECT subject FROM kb_read WHERE contains(predicate, '/prop/statement/')
),
kept AS (
    FROM kb_read
    ANTI JOIN kb_pages USING (subject, predicate, object)
    ANTI JOIN kb_times USING (subject, predicate, object)
    WHERE NOT regexp_matches(predicate, '^(https?://schema\.org|http://purl\.org/dc/dcam)/(domainIncludes|rangeIncludes|inverseOf|supersededBy)$')
        AND NOT (predicate = 'http://www.w3.org/2004/02/skos/core#narrower' AND list_contains($subclass_predicates, 'http://www.w3.org/2004/02/skos/core#broader'))
    UNION ALL
    FROM kb_implied
    UNION ALL
    SELECT entity, 'http://www.w3.org/2002/07/owl#sameAs', node, NULL, NULL, graph FROM kb_pages WHERE role = 'twin'
)
FROM kept
ANTI JOIN unreal ON node = subject
ANTI JOIN unreal AS other ON other.node = if(datatype IS NULL, object, NULL)
