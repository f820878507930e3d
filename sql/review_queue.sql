-- A row is a triple that wants a person's verdict, the one that teaches most first. Conflicts with the KB take every other turn.
-- A relation's stake is how many of its candidates lie near the $threshold. Its kth verdict narrows the error of its
-- weight by about 1 / (k + 5)², since the prior is worth five (kgpop/fuse/refit.py).
-- Within a relation the order is a seeded draw that favours the near ones (Efraimidis and Spirakis, 2006).
WITH
open AS (
    SELECT
        subject, predicate, object, confidence, status = 'conflict' AS is_conflict,
        0.02 + exp(-pow(ln(least(confidence, 0.99) / (1 - least(confidence, 0.99)) * (1.001 - $threshold) / ($threshold + 0.001)), 2) / 2) AS nearness,
        -ln((hash(subject, predicate, object) % 1000003 + 1) / 1000004) / nearness AS draw
    FROM facts
    WHERE verdict IS NULL AND confidence > 0 AND NOT in_kb AND NOT is_reversed
        AND status IN ('conflict', 'published', 'uncertain', 'unconfirmed', 'pending')
),
judged AS (SELECT predicate, count(*) AS verdicts FROM facts WHERE verdict IS NOT NULL AND NOT is_reversed GROUP BY ALL),
drawn AS (
    SELECT
        is_conflict, predicate, sum(nearness) AS stake,
        min_by(struct_pack(subject, object, confidence), if(is_conflict, -confidence, draw), $count) AS firsts
    FROM open GROUP BY ALL
),
gains AS (
    SELECT is_conflict, predicate, unnest(firsts, recursive := true), stake / pow(coalesce(verdicts, 0) + generate_subscripts(firsts, 1) + 5, 2) AS gain
    FROM drawn LEFT JOIN judged USING (predicate)
)
SELECT subject, predicate, object
FROM gains
ORDER BY
    row_number() OVER (PARTITION BY is_conflict ORDER BY if(is_conflict, confidence, gain) DESC, subject, predicate, object),
    is_conflict = ((SELECT coalesce(sum(verdicts), 0) FROM judged) % 2 = 1)
LIMIT $count
