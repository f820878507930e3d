-- A row is a kind of thing that the KB has and kgpop leaves out, with how many there are and the first few.
SELECT what, count(*) AS count, array_to_string(min(node, 3), ', ') AS examples
FROM (
    SELECT 'pages about entities' AS what, node FROM kb_pages WHERE role = 'page'
    UNION
    SELECT 'dates that are less precise than a year', subject || ' ' || predicate FROM kb_times WHERE precision < 9
    UNION
    SELECT 'obsolete terms', subject FROM kb_read
    WHERE predicate = 'http://www.w3.org/2002/07/owl#deprecated' AND subject NOT IN (SELECT subject FROM kb_quads)
)
GROUP BY what
ORDER BY what
