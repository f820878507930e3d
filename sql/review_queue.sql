-- A row is a triple that wants a person's verdict. Conflicts with the KB take turns with the new facts and candidates
-- that lie nearest to the $threshold.
WITH open AS (
    FROM facts ANTI JOIN reviews USING (subject, predicate, object)
    WHERE verdict IS NULL AND NOT in_kb AND NOT is_reversed AND status IN ('conflict', 'published', 'uncertain', 'unconfirmed')
)
SELECT subject, predicate, object
FROM open
ORDER BY
    row_number() OVER (
        PARTITION BY status = 'conflict'
        ORDER BY if(status = 'conflict', -confidence, abs(confidence - $threshold)), subject, predicate, object
    ),
    status <> 'conflict'
LIMIT 50
