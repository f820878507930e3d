-- A row is a triple that ties an entity to a page about it, or to its entry in another KB. It is no fact.
-- A `page` is no entity, and a `twin` is the same entity. A book or a film about someone is neither, and has no row.
WITH
ties AS (
    SELECT
        subject, predicate, object, graph,
        regexp_matches(predicate, '/(primaryTopic|mainEntity|about)$') AS is_from_page,
        regexp_matches(predicate, '(sameAs|exactMatch)$') AS is_identity,
        if(is_from_page, object, subject) AS entity,
        if(is_from_page, subject, object) AS node
    FROM kb_read
    WHERE datatype IS NULL AND regexp_matches(
        predicate,
        '^(https?://schema\.org/(sameAs|url|mainEntityOfPage|subjectOf|mainEntity|about|image|logo)'
        || '|http://xmlns\.com/foaf/0\.1/(isPrimaryTopicOf|primaryTopic|page|homepage|depiction)'
        || '|http://www\.w3\.org/2004/02/skos/core#(exact|close)Match|http://www\.w3\.org/ns/prov#wasDerivedFrom)$'
    )
),
names AS (
    SELECT subject, lower(object) AS name FROM (FROM kb_read UNION ALL FROM kb_implied)
    WHERE datatype IS NOT NULL AND list_contains($label_predicates, predicate) AND subject IN (SELECT unnest([entity, node]) FROM ties)
),
kinds AS (
    SELECT subject AS node, bool_and(regexp_matches(object, '[/#](\w*Page|WebSite|Article|Document|Dataset|Image|ImageObject)$')) AS is_page
    FROM kb_read
    WHERE list_contains($type_predicates, predicate) AND subject IN (SELECT node FROM ties)
    GROUP BY subject
),
namesakes AS (
    SELECT node FROM ties JOIN names AS own ON own.subject = entity JOIN names AS its ON its.subject = node
    WHERE contains(its.name, own.name)
),
judged AS (
    SELECT
        ties.*,
        CASE
            WHEN entity = node THEN 'link'
            WHEN is_identity AND NOT coalesce(is_page, regexp_matches(node, '\.wikipedia\.org/') AND NOT regexp_matches(entity, '\.wikipedia\.org/'))
                THEN if(ends_with(predicate, 'sameAs') AND count(DISTINCT entity) OVER (PARTITION BY node) = 1, 'twin', 'link')
            WHEN NOT is_page THEN if(ends_with(predicate, 'Match') OR ends_with(predicate, '/url'), 'link', NULL)
            WHEN ends_with(predicate, 'Match') THEN 'link'
            WHEN is_identity OR node IN (FROM namesakes) THEN 'page'
            WHEN node NOT IN (SELECT subject FROM names) AND (is_page OR NOT regexp_matches(predicate, '(about|subjectOf|From)$') OR contains(node, '/wiki/')) THEN 'page'
            WHEN NOT regexp_matches(predicate, '(about|subjectOf|From)$') THEN 'link'
        END AS role
    FROM ties LEFT JOIN kinds USING (node)
)
SELECT subject, predicate, object, graph, entity, node, role FROM judged WHERE role IS NOT NULL
