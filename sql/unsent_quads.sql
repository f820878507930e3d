-- A row is a quad to delete from a remote store if $deleting, or else to insert. `begun` has the quads of all the
-- $files that it may have been sent in part. A fact is deleted before its provenance, and inserted after it.
SELECT line
FROM (
    SELECT DISTINCT line FROM begun WHERE $deleting AND hash IN (SELECT hash FROM begun EXCEPT SELECT hash FROM wanted)
    UNION ALL
    SELECT line FROM wanted WHERE NOT $deleting AND hash IN (SELECT hash FROM begun GROUP BY hash HAVING count(*) < $files)
)
ORDER BY ends_with(line, E'graph/facts> .\n') <> $deleting, right(line, 12), line
