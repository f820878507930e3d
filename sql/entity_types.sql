-- A row is an entity of the `chosen` facts with one of its classes: the KB's, or else one for its kind.
WITH
entities AS (SELECT DISTINCT unnest([subject, object]) AS iri, unnest([subject_kind, object_kind]) AS kind FROM chosen),
new AS (FROM entities ANTI JOIN kb_entities USING (iri)),
typed AS (
    SELECT iri, unnest(types) AS type, NULL AS name FROM kb_entities SEMI JOIN entities USING (iri)
    UNION ALL
    SELECT iri, 'https://schema.org/' || class, class
    FROM new JOIN (
        VALUES ('person', 'Person'), ('place', 'Place'), ('organisation', 'Organization'), ('work', 'CreativeWork'),
            ('product', 'Product'), ('event', 'Event')
    ) AS classes (kind, class) USING (kind)
    UNION ALL
    -- A label of the user's own NER is the KB's class of that name, or else a new one.
    SELECT iri, coalesce((SELECT min(c.iri) FROM kb_classes AS c WHERE lower(c.label) = kind), $base_iri || 'class/' || url_encode(kind)), kind
    FROM new
    WHERE kind NOT IN ('', 'date', 'award', 'person', 'place', 'organisation', 'work', 'product', 'event')
)
SELECT typed.iri, type, coalesce(kb_classes.label, name, type) AS type_label
FROM typed LEFT JOIN kb_classes ON kb_classes.iri = type
