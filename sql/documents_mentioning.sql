-- A row is one of the documents with these $ids that mentions the entity $iri.
SELECT DISTINCT document FROM sentences
WHERE list_contains($ids::VARCHAR[], document) AND list_contains([m.entity FOR m IN mentions], $iri)
