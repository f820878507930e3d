-- A row is a bag, with its instances' vectors, and for each candidate relation the places of its evidence, best first.
WITH
evidence AS (SELECT bag, relation, list(place ORDER BY rank) AS places FROM support WHERE is_evidence GROUP BY ALL),
candidates AS (SELECT bag, list({'relation': relation, 'places': places}) AS candidates FROM evidence GROUP BY bag)
SELECT bag, vectors, candidates
FROM (SELECT bag, list(vector ORDER BY place) AS vectors FROM members GROUP BY bag) JOIN candidates USING (bag)
