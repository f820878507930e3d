-- A row is a document whose sentences or their mentions differ between two linkings.
SELECT version
FROM (SELECT version, start, hash(old) AS digest FROM old) AS was
FULL JOIN (SELECT version, start, hash(new) AS digest FROM new) AS now USING (version, start)
GROUP BY version
HAVING bool_or(was.digest IS DISTINCT FROM now.digest)
