-- A row is one of the model's relations, with the constraints that the KB declares for it or that its facts show.
-- `single` is the share of its subjects that have one value. `inverses` lists the relations that a fact of this one
-- implies in the other direction: itself, if it is symmetric.
WITH
facts AS (SELECT subject, relation, object FROM kb_facts JOIN relations ON predicate = iri),
subjects AS (SELECT subject, relation, count(*) AS n FROM facts GROUP BY ALL),
counts AS (SELECT relation, count(*) AS subjects, avg((n = 1)::INT) AS single FROM subjects GROUP BY ALL),
-- The KB is incomplete, so only facts whose object has some value for the other relation can bear witness.
reversals AS (
    SELECT f.relation, s.relation AS other, count(back.subject) AS agree, count(*) AS witnesses
    FROM facts AS f
    JOIN subjects AS s ON s.subject = f.object
    LEFT JOIN facts AS back ON (back.subject, back.relation, back.object) = (f.object, s.relation, f.subject)
    GROUP BY ALL
),
inverses AS (
    SELECT relation, other
    FROM reversals JOIN counts USING (relation)
    WHERE agree >= greatest(10, 0.75 * witnesses, 0.2 * subjects)
    UNION
    SELECT a.relation, b.relation
    FROM relations AS a JOIN kb_properties AS p USING (iri), relations AS b
    WHERE list_contains(p.inverses, b.iri) OR (p.is_symmetric AND a.iri = b.iri)
),
-- A relation nests if a subject's values often hold it between themselves: a county, and that county's state.
triangles AS (
    SELECT a.relation, count(DISTINCT a.subject) AS nested
    FROM facts AS a
    JOIN facts AS b ON (b.subject, b.relation) = (a.object, a.relation)
    JOIN facts AS c ON (c.subject, c.relation, c.object) = (a.subject, a.relation, b.object)
    WHERE (a.relation, a.relation) NOT IN (FROM inverses)
    GROUP BY ALL
),
joined AS (
    SELECT
        relation, iri, subjects,
        coalesce(single, 1) AS single,
        coalesce(is_functional, false) AS is_declared_functional,
        coalesce(is_transitive OR nested >= greatest(10, 0.15 * subjects * (1 - single)), false) AS nests,
        (SELECT coalesce(list(other ORDER BY other), []) FROM inverses AS i WHERE i.relation = r.relation) AS inverses
    FROM relations AS r
    LEFT JOIN kb_properties USING (iri)
    LEFT JOIN counts USING (relation)
    LEFT JOIN triangles USING (relation)
)
SELECT
    * EXCLUDE (subjects),
    is_declared_functional OR (coalesce(subjects, 0) >= 20 AND single >= 0.95 AND NOT nests) AS is_functional
FROM joined
ORDER BY relation
