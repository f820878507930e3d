-- A row is a fact that this graph has and the last one lacked, or the other way round: the surest $count of each.
WITH
now AS (FROM facts WHERE status = 'published'),
was AS (FROM before WHERE status = 'published')
SELECT change, subject, predicate, object, subject_label, predicate_label, object_label, confidence
FROM (
    SELECT 'added' AS change, * FROM now ANTI JOIN was USING (subject, predicate, object)
    UNION ALL BY NAME
    SELECT 'retracted' AS change, * FROM was ANTI JOIN now USING (subject, predicate, object)
)
QUALIFY row_number() OVER (PARTITION BY change ORDER BY confidence DESC, subject, predicate, object) <= $count
ORDER BY change DESC, confidence DESC, subject, predicate, object
