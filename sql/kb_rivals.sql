-- A row is a plain name in a table that several entities of the KB bear, with their IRIs.
SELECT url_decode(regexp_extract(node, '[^/]*$')) AS name, rivals FROM kb_same WHERE rivals IS NOT NULL ORDER BY name LIMIT 5
