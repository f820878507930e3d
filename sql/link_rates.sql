-- The one row counts the sentences with two entities or more, and their mentions by how they were resolved.
SELECT
    (SELECT count(*) FROM sentences) AS "sentences",
    count(*) AS "mentions",
    count(m.lot) AS "linked to the KB",
    count(*) - count(m.lot) AS "new",
    count(m.antecedent) AS "by a pronoun or phrase"
FROM (SELECT unnest(mentions) AS m FROM sentences)
WHERE m.kind NOT IN ('date', 'phrase')
