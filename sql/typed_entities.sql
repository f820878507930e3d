-- A row is an entity or a date of the `chosen` facts, with the names and the IRIs of its classes.
WITH
entities AS (
    SELECT iri, min(label) AS label, bool_or(kind = 'date') AS is_date
    FROM (
        SELECT unnest([subject, object]) AS iri, unnest([subject_label, object_label]) AS label, unnest([subject_kind, object_kind]) AS kind
        FROM chosen
    )
    GROUP BY iri
),
classes AS (
    SELECT iri, list_sort(list(DISTINCT type_label)) AS types, list_sort(list(DISTINCT type)) AS type_iris FROM entity_types GROUP BY iri
)
SELECT
    iri, label, is_date, iri IN (SELECT iri FROM kb_entities) AS in_kb,
    coalesce(types, if(is_date, ['Date'], [])) AS types, coalesce(type_iris, []) AS type_iris
FROM entities LEFT JOIN classes USING (iri)
ORDER BY iri
