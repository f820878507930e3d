-- A row is one fact between two entities. Types, names and the KB's schema are not facts.
-- `lot` deals subjects evenly into 60 lots, which is how some are set aside for calibration.
SELECT DISTINCT subject, predicate, object, (md5_number(subject) % 60)::TINYINT AS lot
FROM kb_triples
WHERE datatype IS NULL
    AND subject <> object
    AND NOT list_contains(list_concat($type_predicates, $subclass_predicates), predicate)
    AND NOT regexp_matches(
        predicate, '^http://(www\.w3\.org/(1999/02/22-rdf-syntax-ns|2000/01/rdf-schema|2002/07/owl)|wikiba\.se/ontology)#'
    )
ORDER BY ALL
