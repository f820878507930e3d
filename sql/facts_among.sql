-- A row is a candidate triple between two of the `document_mentions`.
FROM facts WHERE subject IN (SELECT entity FROM document_mentions) AND object IN (SELECT entity FROM document_mentions)
