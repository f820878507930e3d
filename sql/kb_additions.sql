-- A row is an entity that the KB could gain: a new one of the `chosen` facts, or its own with the aliases that mends gave it.
WITH
links AS (SELECT mends.kind AS mend, link.* FROM mends, unnest(links) AS one (link)),
aliases AS (
    SELECT target AS iri, min(label) AS label, list_sort(list(DISTINCT words)) AS aliases
    FROM links
    WHERE mend IN ('alias', 'merge') AND words <> label
    GROUP BY target
)
SELECT
    iri, coalesce(e.label, aliases.label) AS label, coalesce(types, []) AS types, coalesce(type_iris, []) AS type_iris,
    coalesce(aliases, []) AS aliases, iri IN (SELECT iri FROM kb_entities) AS in_kb
FROM (FROM typed_entities WHERE NOT (in_kb OR is_date)) AS e FULL JOIN aliases USING (iri)
ORDER BY iri
