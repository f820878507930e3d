-- A row is a sentence to train on. Each relation brings up to $positives true bags and $negatives bags that the KB
-- denies, each with its sentences of smallest hash, and $others sentences are drawn from all. Copies count once.
-- Every sentence that a reviewer has judged is added.
WITH
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY relation, verdict ORDER BY md5_number(concat(head, tail, $seed))) AS rank
    FROM labels
    WHERE verdict <> 'implied'
),
wanted AS (
    SELECT head, tail, max(if(verdict = 'true', 2, 1)) AS quota
    FROM ranked
    WHERE rank <= if(verdict = 'true', $positives, $negatives)
    GROUP BY ALL
),
for_bags AS (
    SELECT key
    FROM pairs JOIN wanted USING (head, tail)
    QUALIFY dense_rank() OVER (PARTITION BY head, tail ORDER BY key) <= quota
),
visible AS (SELECT key, min(input) AS input FROM pairs WHERE NOT list_contains($hidden_lots::TINYINT[], head_lot) GROUP BY key)
SELECT input FROM visible SEMI JOIN for_bags USING (key)
UNION
SELECT input FROM verdicts WHERE input IS NOT NULL
UNION
(SELECT input FROM visible ORDER BY abs(key) LIMIT $others)
