-- A row is a triple that the KB states in the way of some vocabulary, put in the plain way that kgpop reads.
WITH RECURSIVE
plain_names(predicate, plain) AS (
    VALUES
        ('http://www.geneontology.org/formats/oboInOwl#hasExactSynonym', 'http://www.w3.org/2004/02/skos/core#altLabel'),
        ('http://www.geneontology.org/formats/oboInOwl#hasSynonym', 'http://www.w3.org/2004/02/skos/core#altLabel'),
        ('http://purl.obolibrary.org/obo/IAO_0000118', 'http://www.w3.org/2004/02/skos/core#altLabel'),
        ('http://purl.obolibrary.org/obo/IAO_0000115', 'http://www.w3.org/2004/02/skos/core#definition')
),
-- A related synonym is a loose one, so it yields to any term that has the name for its own.
related AS (
    SELECT * REPLACE ('http://www.w3.org/2004/02/skos/core#altLabel' AS predicate)
    FROM kb_read
    WHERE predicate = 'http://www.geneontology.org/formats/oboInOwl#hasRelatedSynonym'
        AND lower(object) NOT IN (
            SELECT lower(object) FROM kb_read WHERE list_contains($label_predicates, predicate) OR ends_with(predicate, '#hasExactSynonym')
        )
),
extended_labels AS (
    SELECT named.subject, replace(named.predicate, '2008/05/skos-xl', '2004/02/skos/core'), form.object, form.datatype, form.language, named.graph
    FROM kb_read AS named JOIN kb_read AS form ON form.subject = named.object
    WHERE regexp_matches(named.predicate, '^http://www\.w3\.org/2008/05/skos-xl#(pref|alt|hidden)Label$')
        AND form.predicate = 'http://www.w3.org/2008/05/skos-xl#literalForm'
),
broader AS (
    SELECT object, 'http://www.w3.org/2004/02/skos/core#broader' AS plain, subject, datatype, language, graph
    FROM kb_read
    WHERE predicate = 'http://www.w3.org/2004/02/skos/core#narrower' AND datatype IS NULL AND list_contains($subclass_predicates, plain)
),
schemas AS (
    SELECT
        subject,
        if(ends_with(predicate, 'Of'), 'http://www.w3.org/2002/07/owl#inverseOf', 'http://www.w3.org/2000/01/rdf-schema#' || regexp_extract(predicate, '(domain|range)Includes$', 1)),
        regexp_replace(object, '^https?://schema\.org/Thing$', 'http://www.w3.org/2002/07/owl#Thing'),
        datatype, language, graph
    FROM kb_read
    WHERE regexp_matches(predicate, '^(https?://schema\.org|http://purl\.org/dc/dcam)/(domainIncludes|rangeIncludes|inverseOf)$')
),
-- OWL's class expressions. A class is within each part of an intersection, and a domain or range takes in each of a union.
blanks AS (SELECT subject, regexp_extract(predicate, '[^#]*$') AS part, object FROM kb_read WHERE starts_with(subject, '_:') AND datatype IS NULL),
expressions(subject, predicate, node, graph) AS (
    SELECT subject, replace(predicate, '2002/07/owl#equivalentClass', '2000/01/rdf-schema#subClassOf'), object, graph
    FROM kb_read
    WHERE starts_with(object, '_:') AND regexp_matches(predicate, '^http://www\.w3\.org/.*#(subClassOf|equivalentClass|type|domain|range)$')
    UNION
    SELECT expressions.subject, predicate, object, graph
    FROM expressions JOIN blanks ON blanks.subject = node
    WHERE part IN ('first', 'rest', if(regexp_matches(predicate, '#(domain|range)$'), 'unionOf', 'intersectionOf'))
),
parts AS (
    SELECT subject, predicate, node, NULL, NULL, graph FROM expressions
    WHERE NOT starts_with(node, '_:') AND node <> 'http://www.w3.org/1999/02/22-rdf-syntax-ns#nil'
),
-- "Each hand is part of some arm" is a fact about two terms. Of a class that has members, it only describes the schema.
restrictions AS (
    SELECT expressions.subject, property.object, filler.object, NULL, NULL, graph
    FROM expressions
    JOIN blanks AS property ON property.subject = node AND property.part = 'onProperty'
    JOIN blanks AS filler ON filler.subject = node AND filler.part IN ('someValuesFrom', 'hasValue')
    WHERE NOT starts_with(property.object, '_:') AND if(
        ends_with(predicate, '#type'),
        filler.part = 'hasValue',
        ends_with(predicate, '#subClassOf') AND expressions.subject NOT IN (SELECT object FROM kb_read WHERE list_contains($type_predicates, predicate))
    )
),
-- A decade or a century is no date that a text could be held to.
precise_dates AS (
    SELECT
        subject, predicate, regexp_extract(object, if(precision >= 11, '^\+?([^T]*)', '^\+?(-?\d*)'), 1),
        'http://www.w3.org/2001/XMLSchema#' || if(precision >= 11, 'date', 'gYear'), language, graph
    FROM kb_read JOIN kb_times USING (subject, predicate, object)
    WHERE precision >= 9
)
SELECT subject, plain AS predicate, object, datatype, language, graph FROM kb_read JOIN plain_names USING (predicate)
UNION ALL FROM related
UNION ALL FROM extended_labels
UNION ALL FROM broader
UNION ALL FROM schemas
UNION ALL FROM parts
UNION ALL FROM restrictions
UNION ALL FROM precise_dates
