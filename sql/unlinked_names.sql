-- A row is one of the commonest names that link to nothing in the KB, and so may be an alias to add.
SELECT m.label AS name, mode(m.kind ORDER BY m.kind) AS kind, count(DISTINCT version) AS documents
FROM (SELECT version, unnest(mentions) AS m FROM sentences)
WHERE m.lot IS NULL AND m.kind <> 'phrase'
GROUP BY m.label
ORDER BY documents DESC, name
LIMIT 15
