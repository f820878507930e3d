-- A row is a document that the `cited` triples cite, with one of its sentences.
SELECT e.document AS id, min(e.text) AS text FROM (SELECT unnest(evidence) AS e FROM cited) GROUP BY ALL ORDER BY id LIMIT $count
