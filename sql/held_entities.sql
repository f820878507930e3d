-- A row is an entity or a date that the KB or a document still has.
SELECT iri FROM kb_entities UNION SELECT unnest([m.entity FOR m IN mentions]) FROM sentences
