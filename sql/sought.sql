-- A row is a sentence with a mention of what $name names, or with those words linked to something else.
WITH
called AS (SELECT iri FROM kb_names WHERE lower(name) = lower($name) OR iri = $name),
mentioned AS (
    SELECT
        input, document, text, m.label,
        m.entity = $name OR m.entity IN (FROM called) AS is_it,
        lower($name) IN (lower(m.label), lower(substring(text, m.span[1] - start + 1, m.span[2] - m.span[1]))) AS is_so_called
    FROM (SELECT input, document, start, text, unnest(mentions) AS m FROM sentences)
)
SELECT DISTINCT input, document, text, label, is_it OR NOT EXISTS (FROM called) AS is_linked
FROM mentioned
WHERE is_it OR is_so_called
ORDER BY document, input, label
