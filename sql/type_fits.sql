-- A row says how well a class fits a relation's subject or object. `lift` is the log of how many of its members serve
-- there, over how many would by chance. It `breaks` a declared domain or range if it is outside it and none serves,
-- unless the KB types nothing with the declared classes.
-- The facts of the subjects in $hidden_lots are left out.
WITH
members AS (SELECT iri AS entity, unnest(types) AS type FROM kb_entities),
sizes AS (SELECT type, count(*) / (SELECT count(DISTINCT entity) FROM members) AS share FROM members GROUP BY type),
serving AS (
    SELECT DISTINCT relation, unnest(['subject', 'object']) AS role, unnest([subject, object]) AS entity
    FROM kb_facts JOIN relations ON predicate = iri
    WHERE NOT list_contains($hidden_lots::TINYINT[], lot)
),
totals AS (SELECT relation, role, count(*) AS total FROM serving SEMI JOIN members USING (entity) GROUP BY ALL),
observed AS (SELECT relation, role, type, count(*) AS seen FROM serving JOIN members USING (entity) GROUP BY ALL),
declared AS (
    SELECT relation, unnest(['subject', 'object']) AS role, unnest([domains, ranges]) AS classes
    FROM relations JOIN kb_properties USING (iri)
),
in_use AS (SELECT list_distinct(flatten(list(ancestors))) AS classes FROM kb_classes SEMI JOIN sizes ON type = iri)
SELECT
    relation, role, type,
    ln((coalesce(seen, 0) + 0.5) / (coalesce(total, 0) * share + 0.5))::FLOAT AS lift,
    seen IS NULL AND list_has_any(classes, (FROM in_use)) AND NOT list_has_any(ancestors, classes)
        AND NOT list_has_any(classes, ['http://www.w3.org/2002/07/owl#Thing', 'http://www.w3.org/2000/01/rdf-schema#Resource'])
        AS breaks
FROM declared CROSS JOIN sizes
JOIN kb_classes ON kb_classes.iri = type
LEFT JOIN totals USING (relation, role)
LEFT JOIN observed USING (relation, role, type)
