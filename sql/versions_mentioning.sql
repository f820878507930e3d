-- A row is a document that mentions one of the $entities.
SELECT DISTINCT version FROM sentences WHERE list_has_any([m.entity FOR m IN mentions], $entities::VARCHAR[])
