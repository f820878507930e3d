-- A row is a triple of the KB, without kgpop's own output, and with each node as `kb_same` names it.
-- Where an export has merged kgpop's graphs, its statements tell which facts were its own.
WITH
own_graphs AS (SELECT base || 'graph/' || unnest(['facts', 'labels', 'provenance']) AS graph FROM kb_own),
own_facts AS (
    SELECT
        min(object) FILTER (predicate LIKE '%#subject') AS s,
        min(object) FILTER (predicate LIKE '%#predicate') AS p,
        min(object) FILTER (predicate LIKE '%#object') AS o
    FROM kb_quads
    WHERE subject IN (SELECT subject FROM kb_quads WHERE graph IS NULL AND predicate = 'urn:kgpop:inSeedKb' AND object = 'false')
    GROUP BY subject
),
own_nodes AS (
    SELECT DISTINCT subject FROM kb_quads
    WHERE graph IS NULL AND regexp_matches(subject, '(fact|review)/[0-9a-f]{32}$|(evidence|document|model)/[0-9a-f]{24}(/|$)|run/\d{8}T\d{6}-')
        AND EXISTS (FROM kb_own WHERE starts_with(subject, base))
    UNION
    SELECT node FROM (SELECT unnest([s, o]) AS node FROM own_facts) WHERE regexp_matches(node, 'entity/.*-[0-9a-f]{12}$')
),
-- A table's whole numbers are ids if a predicate's nearly all are, unless they could all be years.
numbered AS (
    SELECT predicate
    FROM kb_quads
    WHERE datatype = 'urn:kgpop:number'
    GROUP BY predicate
    HAVING avg(($base_iri || 'kb/id/' || object IN (SELECT subject FROM kb_quads WHERE starts_with(subject, $base_iri || 'kb/id/')))::INT) >= 0.9
        AND NOT bool_and(regexp_matches(object, '^(1[5-9]|20)\d\d$'))
),
kept AS (
    SELECT
        q.subject, predicate, language,
        datatype IS NOT DISTINCT FROM 'urn:kgpop:number' AND numbered.predicate IS NOT NULL AS is_id,
        if(is_id, $base_iri || 'kb/id/' || q.object, q.object) AS object,
        if(is_id, NULL, replace(q.datatype, 'urn:kgpop:number', 'http://www.w3.org/2001/XMLSchema#integer')) AS datatype
    FROM kb_quads AS q
    LEFT JOIN numbered USING (predicate)
    ANTI JOIN own_graphs USING (graph)
    ANTI JOIN own_facts ON q.graph IS NULL AND (s, p, o) = (q.subject, predicate, object)
    ANTI JOIN own_nodes ON q.graph IS NULL AND own_nodes.subject = q.subject
)
SELECT
    coalesce(s.iri, subject) AS subject, coalesce(p.iri, predicate) AS predicate, coalesce(o.iri, object) AS object,
    datatype, language
FROM kept
LEFT JOIN kb_same AS s ON s.node = kept.subject
LEFT JOIN kb_same AS p ON p.node = kept.predicate
LEFT JOIN kb_same AS o ON o.node = if(datatype IS NULL, kept.object, NULL)
WHERE NOT starts_with(coalesce(s.iri, kept.subject), '_:')
    AND (datatype IS NOT NULL OR NOT starts_with(coalesce(o.iri, kept.object), '_:'))
    -- A plain name that stands for another node may be an id, and so is no label of that node.
    AND NOT (s.iri IS NOT NULL AND starts_with(kept.subject, $base_iri || 'kb/name/') AND list_contains($label_predicates, kept.predicate))
