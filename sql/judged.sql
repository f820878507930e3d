-- A row is a candidate that the KB can judge, with its features and whether it `is_right`.
-- It is wrong if the KB gives its subject other values only, or if an entity's types rule the relation out. A value
-- that is listed beside a right one, like a second founder, is not judged, nor is one that nesting implies.
WITH
marked AS (SELECT features.*, is_stated FROM features LEFT JOIN truths USING (subject, relation, object)),
right_lists AS (SELECT DISTINCT subject, relation, key, list FROM marked WHERE is_stated AND list > 0)
SELECT * EXCLUDE (is_stated), is_stated IS NOT NULL AS is_right
FROM marked ANTI JOIN (FROM right_lists) AS r
    ON (r.subject, r.relation, r.key, r.list) = (marked.subject, marked.relation, marked.key, marked.list) AND is_stated IS NULL
WHERE is_stated
    OR (is_stated IS NULL AND (is_misfit OR breaks OR (subject, relation) IN (SELECT subject, relation FROM truths WHERE is_stated)))
ORDER BY subject, relation, object
