-- A row is a sentence that may state a relation for a bag, with the pair of mentions that states it best.
-- It `is_evidence` if it is the bag's best for the relation, or states it nearly as clearly.
WITH
readings AS (SELECT bag, place, key, unnest(readings, recursive := true) FROM members),
best AS (
    FROM readings QUALIFY row_number() OVER (PARTITION BY bag, relation, key ORDER BY score DESC, place) = 1
)
SELECT
    bag, relation, place, score,
    row_number() OVER ranking AS rank,
    rank = 1 OR score >= greatest($stated, 0.8 * first(score) OVER ranking) AS is_evidence
FROM best
WINDOW ranking AS (PARTITION BY bag, relation ORDER BY score DESC, place)
