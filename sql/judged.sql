-- A row is a candidate that the KB can judge, with its features and whether it `is_right`.
-- It is wrong if the KB gives its subject other values only, or if an entity's types rule the relation out.
SELECT features.*, verdict IS NOT DISTINCT FROM 'true' AS is_right
FROM features LEFT JOIN labels ON (head, labels.relation, tail) = (subject, features.relation, object)
WHERE coalesce(verdict <> 'implied', is_misfit OR breaks)
ORDER BY subject, features.relation, object
