-- A row is one of $count sentences, drawn by hash, that the networks were not `trained` on.
WITH drawn AS (
    SELECT DISTINCT key FROM sentences ANTI JOIN trained USING (key) ORDER BY key % 9973, key LIMIT $count
)
FROM sentences SEMI JOIN drawn USING (key)
QUALIFY row_number() OVER (PARTITION BY key ORDER BY document, start) = 1
