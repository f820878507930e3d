-- A row is a bag, which is an ordered pair of entities, with a hash of its instances and of the $networks that read them.
SELECT
    md5_number_lower(head.entity || ' ' || tail.entity) AS bag,
    bit_xor(hash(version, start, input, head, tail, $networks)) AS digest
FROM instances
GROUP BY ALL
