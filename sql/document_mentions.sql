-- A row is a mention in the document $id, with its offsets as sql/cited.sql gives them. A noun phrase needs a candidate.
SELECT
    m.span[1] & 1073741823 AS start, m.span[2] & 1073741823 AS "end", if(m.span[1] < 0, 'title', NULL) AS field,
    m.entity, m.label, m.form, m.kind, m.lot IS NOT NULL AS in_kb
FROM (SELECT unnest(mentions) AS m FROM sentences WHERE document = $id)
WHERE m.form <> 'phrase' OR m.entity IN (SELECT unnest([subject, object]) FROM facts)
ORDER BY 1
