-- A row is one fact between two entities, or between an entity and a date. Types, names and the KB's schema are not
-- facts. A time at the very start of a year stands for that year, unless Wikidata's precision has made a date of it.
-- `lot` deals subjects evenly into 60 lots, which is how some are set aside for calibration.
WITH valued AS (
    SELECT
        subject, predicate,
        CASE
            WHEN datatype IS NULL THEN object
            WHEN regexp_matches(datatype, '#(gYear|gYearMonth)$') OR regexp_matches(object, '^\+?\d{4}-(01-01T00:00:00|\d\d-00)')
                OR (regexp_matches(datatype, '(#date|/Date|/DateTime)$') AND regexp_matches(object, '^\d{4}(-\d\d)?$'))
                THEN 'urn:kgpop:date:' || nullif(regexp_extract(object, '^\+?(\d{4})(\D|$)', 1), '')
            WHEN regexp_matches(datatype, '(#date|#dateTime|#dateTimeStamp|#string|/Date|/DateTime)$')
                THEN 'urn:kgpop:date:' || nullif(regexp_extract(object, '^\+?(\d{4}-\d\d-\d\d)([TZ+ -]|$)', 1), '')
        END AS object,
        -- A number is a year, and a date counts, only where nearly all of the predicate's values are such.
        CASE WHEN regexp_matches(datatype, '#(integer|int|string)$') AND regexp_matches(kb_triples.object, '^(1\d{3}|20\d\d)$') THEN kb_triples.object END AS year
    FROM kb_triples
    WHERE NOT list_contains(list_concat($type_predicates, $subclass_predicates, $label_predicates, $alias_predicates, $description_predicates), predicate)
        AND NOT regexp_matches(
            predicate, '^http://(www\.w3\.org/(1999/02/22-rdf-syntax-ns|2000/01/rdf-schema|2002/07/owl)|wikiba\.se/ontology)#'
        )
        AND NOT regexp_matches(
            predicate, '/oboInOwl#|/obo/IAO_0(000115|000116|000233|100001|000114|000412)$|/skos/core#(inScheme|topConceptOf|hasTopConcept)$'
        )
),
dated AS (
    SELECT predicate FROM valued GROUP BY predicate
    HAVING count(year) + count(*) FILTER (starts_with(object, 'urn:kgpop:date:')) >= 0.9 * count(*)
)
SELECT DISTINCT subject, predicate, coalesce(object, 'urn:kgpop:date:' || year) AS object, (md5_number(subject) % 60)::TINYINT AS lot
FROM valued
WHERE if(year IS NOT NULL OR starts_with(valued.object, 'urn:kgpop:date:'), predicate IN (FROM dated), subject <> valued.object)
ORDER BY ALL
