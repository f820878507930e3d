-- A row is the name of one of the commonest classes among the `entity_types`.
SELECT type_label AS label FROM entity_types GROUP BY ALL ORDER BY count(*) DESC, label LIMIT 200
