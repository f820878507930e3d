-- A row is one instance of a bag that is not among those scored `before`. Copies of a sentence count once, and a large
-- bag keeps the $cap instances of smallest hash. `place` is the instance's number in its bag.
WITH
changed AS (FROM bag_digests ANTI JOIN before USING (bag, digest)),
once AS (
    SELECT instances.* EXCLUDE (version, input), bag, digest
    FROM instances JOIN changed ON bag = md5_number_lower(head.entity || ' ' || tail.entity)
    WHERE (vector IS NULL) = $by_checker
    QUALIFY row_number() OVER (PARTITION BY bag, key, head.first, tail.first ORDER BY document, start) = 1
)
SELECT *, row_number() OVER (PARTITION BY bag ORDER BY key, head.first, tail.first) - 1 AS place
FROM once
QUALIFY place < $cap
