-- The one row is the document with this $id.
SELECT id, title, text, date, url, pages FROM documents WHERE id = $id
