-- A row is a node of the KB with the IRI that stands for it, where that is another:
--   a blank node with a name gets an IRI from what is said of it;
--   of those that owl:sameAs joins, the one that is used most stands for all;
--   a table's plain name stands for the node with this id or label. If there are several, `rivals` lists them.
WITH RECURSIVE
blanks AS (
    SELECT subject AS node, $base_iri || 'kb/blank/' || md5(string_agg(predicate || ' ' || object, ' ' ORDER BY predicate, object)) AS iri
    FROM kb_read
    WHERE starts_with(subject, '_:') AND NOT starts_with(object, '_:')
    GROUP BY subject
    HAVING bool_or(list_contains($label_predicates, predicate))
),
links AS (
    SELECT unnest([subject, object]) AS a, unnest([object, subject]) AS b
    FROM kb_quads
    WHERE predicate = 'http://www.w3.org/2002/07/owl#sameAs' AND datatype IS NULL AND NOT (starts_with(subject, '_:') OR starts_with(object, '_:'))
),
uses AS (SELECT subject AS a, count(*) AS uses FROM kb_quads WHERE subject IN (SELECT a FROM links) GROUP BY subject),
best USING KEY (node) AS (
    SELECT DISTINCT a AS node, {'rarity': -coalesce(uses, 0), 'iri': a} AS rank FROM links LEFT JOIN uses USING (a)
    UNION ALL
    SELECT b, min(best.rank) FROM best JOIN links ON a = best.node JOIN recurring.best AS known ON known.node = b
    WHERE best.rank < known.rank
    GROUP BY b
),
merged AS (FROM blanks UNION ALL SELECT node, rank.iri FROM best),
labelled AS (
    SELECT DISTINCT subject AS node, object AS label, regexp_extract(subject, '^' || regexp_escape($base_iri) || 'kb/(name|relation|class)/', 1) AS kind
    FROM kb_quads
    WHERE $has_tables AND datatype IS NOT NULL AND list_contains($label_predicates, predicate)
),
roles AS (
    SELECT DISTINCT predicate AS node, 'relation' AS role FROM kb_quads WHERE $has_tables
    UNION
    SELECT subject, if(ends_with(object, 'Class'), 'class', 'relation') FROM kb_quads
    WHERE $has_tables AND regexp_matches(object, '^http://www\.w3\.org/.*(Property|Class)$')
    UNION
    SELECT object, 'class' FROM kb_quads WHERE $has_tables AND list_contains(list_concat($type_predicates, $subclass_predicates), predicate)
),
meanings AS (
    SELECT plain.node, list(DISTINCT coalesce(merged.iri, other.node) ORDER BY coalesce(merged.iri, other.node)) AS iris
    FROM labelled AS plain
    JOIN labelled AS other ON other.label = plain.label AND other.kind = ''
    LEFT JOIN roles ON roles.node = other.node
    LEFT JOIN merged ON merged.node = other.node
    WHERE plain.kind = coalesce(role, 'name')
    GROUP BY plain.node
),
ids AS (
    SELECT plain.node, other.node AS iri
    FROM labelled AS plain JOIN (SELECT DISTINCT node FROM labelled) AS other ON other.node = replace(plain.node, 'kb/name/', 'kb/id/')
    WHERE plain.kind = 'name'
)
SELECT node, iri, NULL::VARCHAR[] AS rivals FROM (FROM merged ANTI JOIN meanings USING (node) UNION ALL FROM ids) WHERE node <> iri
UNION ALL
SELECT node, iris[1], if(len(iris) > 1, iris, NULL) FROM meanings ANTI JOIN ids USING (node)
