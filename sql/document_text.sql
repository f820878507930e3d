-- The one row is the text of the document with this $id.
SELECT text FROM documents WHERE id = $id
