-- A row is one of $count sentences, drawn by hash.
SELECT DISTINCT ON (input) * FROM sentences
WHERE input IN (SELECT DISTINCT input FROM sentences ORDER BY input LIMIT $count)
ORDER BY input, document, start
