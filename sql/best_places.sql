-- A row is a candidate that the checker read. Nothing is pooled: its clearest sentence gives its score, and leads.
SELECT bag, relation, score AS pooled, place AS lead FROM support WHERE rank = 1
