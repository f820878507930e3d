-- A row is one of the $entities that is mentioned, with whether a document other than these $versions does so.
SELECT m.entity, NOT bool_and(list_contains($versions::VARCHAR[], version)) AS is_elsewhere
FROM (SELECT version, unnest(mentions) AS m FROM sentences)
WHERE m.entity IN (SELECT unnest($entities::VARCHAR[]))
GROUP BY m.entity
