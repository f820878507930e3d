-- A row is one of the `wanted` pairs, with the relation that the networks find most clearly stated by it, or -1.
WITH
readings AS (SELECT input, head.at AS head_at, tail.at AS tail_at, unnest(readings, recursive := true) FROM instances),
best AS (
    SELECT input, head_at, tail_at, arg_max(relation, (score, relation)) AS relation
    FROM readings WHERE score >= $stated GROUP BY ALL
)
SELECT input, head_at, tail_at, coalesce(relation, -1) AS relation
FROM wanted LEFT JOIN best USING (input, head_at, tail_at)
ORDER BY input, head_at, tail_at
