-- A row is a relation, with the verdicts on those of its facts that would be published without them, and the Wilson
-- interval that holds their precision with a chance of 95%.
WITH
judged AS (
    SELECT predicate, verdict = 'accept' AS is_accepted
    FROM facts
    JOIN fused ON (fused.bag, fused.relation) = (facts.bag, read_as)
    LEFT JOIN checks ON (checks.bag, checks.relation) = (facts.bag, read_as)
    WHERE verdict IS NOT NULL AND NOT is_reversed AND fused.confidence * least(entailment / $certain, 1) >= $threshold
),
counts AS (SELECT predicate, count(*) AS n, count(*) FILTER (is_accepted) AS k FROM judged GROUP BY ALL),
relations AS (
    SELECT predicate, min(predicate_label) AS label, count(*) FILTER (status = 'published') AS published FROM facts GROUP BY ALL
)
SELECT
    predicate, label, published, coalesce(n, 0) AS judged, coalesce(k, 0) AS accepted, round(k / n, 4) AS precision,
    round((k + 1.9208 - 1.96 * sqrt(k * (n - k) / n + 0.9604)) / (n + 3.8416), 4) + 0 AS low,
    round((k + 1.9208 + 1.96 * sqrt(k * (n - k) / n + 0.9604)) / (n + 3.8416), 4) AS high
FROM relations LEFT JOIN counts USING (predicate)
ORDER BY judged DESC, published DESC, predicate
