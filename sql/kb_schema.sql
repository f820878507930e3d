-- A row is a relation of the KB that may be read, with what is declared of its subject and object: the labels of their
-- classes, each with those of its superclasses, and the classes within them that have members.
WITH
in_use AS (SELECT DISTINCT unnest(types) AS iri FROM kb_entities),
declared AS (
    SELECT relation, role, class
    FROM (SELECT iri AS relation, unnest(['subject', 'object']) AS role, unnest([domains, ranges]) AS classes FROM kb_properties),
        unnest(classes) AS own (class)
    WHERE class NOT IN ('http://www.w3.org/2002/07/owl#Thing', 'http://www.w3.org/2000/01/rdf-schema#Resource')
),
lineages AS (
    SELECT own.iri AS class, list(above.label ORDER BY list_position(own.ancestors, above.iri)) AS labels
    FROM (SELECT iri, ancestors, unnest(ancestors) AS ancestor FROM kb_classes WHERE iri IN (SELECT class FROM declared)) AS own
    JOIN kb_classes AS above ON above.iri = ancestor
    GROUP BY ALL
),
members AS (
    SELECT class, list(iri ORDER BY iri) AS types
    FROM (SELECT iri, unnest(ancestors) AS class FROM kb_classes SEMI JOIN in_use USING (iri))
    WHERE class IN (SELECT class FROM declared)
    GROUP BY class
),
classes AS (
    SELECT relation, role, list({'iri': class, 'labels': labels, 'types': coalesce(types, [])} ORDER BY class) AS classes
    FROM declared JOIN lineages USING (class) LEFT JOIN members USING (class)
    GROUP BY ALL
),
facts AS (
    SELECT predicate AS iri, count(*) AS facts, avg(starts_with(object, 'urn:kgpop:date:')::INT) > 0.5 AS has_dates
    FROM kb_facts GROUP BY ALL
)
SELECT
    p.iri, label, comment, is_symmetric, is_datatype, coalesce(facts, 0) AS facts, coalesce(has_dates, false) AS has_dates,
    coalesce(s.classes, []) AS subject, coalesce(o.classes, []) AS object
FROM kb_properties AS p
LEFT JOIN facts USING (iri)
LEFT JOIN classes AS s ON s.relation = p.iri AND s.role = 'subject'
LEFT JOIN classes AS o ON o.relation = p.iri AND o.role = 'object'
ORDER BY p.iri
