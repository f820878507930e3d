-- A row is a bag, which is an ordered pair of entities, with a hash of its instances and of the $networks that read them.
-- Those that were read $by_checker, and those that were not, make bags of their own.
SELECT
    md5_number_lower(head.entity || ' ' || tail.entity) AS bag,
    bit_xor(hash(version, start, input, head, tail, if($by_checker, readings, NULL), $networks)) AS digest
FROM instances
WHERE (vector IS NULL) = $by_checker
GROUP BY ALL
