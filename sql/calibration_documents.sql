-- A row is a document that calibrates a fold: for each subject that is set aside and has a fact of some relation,
-- up to 12 of the documents that mention it.
WITH mentioned AS (
    SELECT DISTINCT version, m.entity
    FROM (SELECT version, unnest(mentions) AS m FROM sentences)
    WHERE list_contains($hidden_lots::TINYINT[], m.lot) AND m.form <> 'demonym'
)
SELECT DISTINCT version
FROM mentioned SEMI JOIN truths ON entity = subject
QUALIFY row_number() OVER (PARTITION BY entity ORDER BY version) <= 12
ORDER BY version
LIMIT $documents
