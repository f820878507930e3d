-- A row is a candidate triple, with the numbers (x_*) from which the fuser tells how likely it is to be right.
-- The facts of the subjects in $hidden_lots are unseen, and so is the KB's knowledge of an entity not `is_known`.
WITH
ranked AS (
    SELECT
        bag, relation, score, sentences, runner_up, size, pooled, key,
        head.entity AS subject, tail.entity AS object, head, tail,
        sum(score) OVER (PARTITION BY bag) - score AS other_relations,
        rank() OVER (PARTITION BY subject, relation ORDER BY score DESC) AS rank,
        max(score) OVER (own ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW) AS best_rival,
        sum(sentences) OVER own - sentences AS rival_sentences
    FROM candidates
    WINDOW own AS (PARTITION BY head.entity, relation)
),
seen AS (FROM kb_facts WHERE NOT list_contains($hidden_lots::TINYINT[], lot)),
uses AS (SELECT relation, object, count(*) AS uses FROM seen JOIN relations ON predicate = iri GROUP BY ALL),
-- The share of a relation's facts whose value occurs once is the chance that the next value is new (Good, 1953).
closed AS (SELECT relation FROM uses GROUP BY relation HAVING (1 + count(*) FILTER (uses = 1)) / sum(uses) < $closed),
typed AS (SELECT iri AS entity, unnest(types) AS type FROM kb_entities),
roles AS (
    SELECT DISTINCT relation, unnest(['subject', 'object']) AS role, unnest([subject, object]) AS entity FROM ranked
),
fits AS (
    SELECT relation, role, entity, max(lift) AS lift, bool_and(breaks) AS breaks
    FROM roles JOIN typed USING (entity) JOIN type_fits USING (relation, role, type)
    GROUP BY ALL
),
-- A rival that the KB ties to this object, as a town to its country, is often the more exact answer.
-- The rivals are paired first, since a country has far more facts than a subject has candidates.
known AS MATERIALIZED (SELECT subject, relation, object, score FROM ranked WHERE tail.is_known),
rivalries AS MATERIALIZED (
    SELECT subject, relation, known.object, rival.object AS rival
    FROM known JOIN known AS rival USING (subject, relation)
    WHERE rival.score >= $stated AND rival.object <> known.object
),
coarser AS (
    SELECT DISTINCT subject, relation, object
    FROM rivalries SEMI JOIN seen ON seen.subject = rival AND seen.object = rivalries.object
)
SELECT
    c.bag, c.relation, c.subject, c.object, score, key, tail.list AS list,
    {'label': head.label, 'kind': head.kind} AS subject_name, {'label': tail.label, 'kind': tail.kind} AS object_name,
    coalesce(s.breaks OR o.breaks, false) AS breaks,
    coalesce(least(s.lift, o.lift) < $misfit, false) AS is_misfit,
    c.relation IN (FROM closed) AND tail.kind <> 'date' AND c.object NOT IN (SELECT iri FROM kb_entities) AS is_stranger,
    ln(least(score, 0.999) / (1 - least(score, 0.999))) AS x_text,
    ln((pooled + 0.001) / (1.001 - pooled)) AS x_pooled,
    runner_up AS x_runner_up,
    ln(1 + sentences) AS x_sentences,
    sentences / size AS x_share,
    least(other_relations, 2) AS x_other_relations,
    ln(rank) AS x_rank,
    coalesce(best_rival, 0) AS x_best_rival,
    coalesce(best_rival, 0) * single AS x_best_sole_rival,
    ln(1 + rival_sentences) * single AS x_rival_sentences,
    ln(abs(head.first - tail.first)) AS x_distance,
    ln(abs(head.at - tail.at)) AS x_mentions_between,
    (head.sort <> '' AND head.sort <> 'concept')::INT AS x_subject_has_sort,
    (tail.first < head.first)::INT AS x_object_first,
    head.is_topic::INT AS x_subject_is_topic,
    tail.is_topic::INT AS x_object_is_topic,
    (head.form IN ('pronoun', 'nominal'))::INT AS x_subject_is_anaphor,
    (tail.form IN ('pronoun', 'nominal'))::INT AS x_object_is_anaphor,
    (tail.form = 'demonym')::INT AS x_demonym,
    (tail.list > 0)::INT AS x_listed,
    head.coreference * tail.coreference AS x_coreference,
    if(head.is_known, ln(1.02 - head.linking), -2) AS x_subject_doubt,
    if(tail.is_known, ln(1.02 - tail.linking), -2) AS x_object_doubt,
    head.is_known::INT AS x_subject_known,
    tail.is_known::INT AS x_object_known,
    if(head.is_known, least(coalesce(s.lift, 0), 1.5), 0) AS x_subject_fit,
    if(tail.is_known, least(coalesce(o.lift, 0), 3), 0) AS x_object_fit,
    if(tail.is_known, ln(1 + coalesce(uses, 0)), 0) AS x_object_uses,
    (tail.is_known AND coarser.object IS NOT NULL)::INT AS x_coarser
FROM ranked AS c
JOIN profiles USING (relation)
LEFT JOIN fits AS s ON (s.relation, s.role, s.entity) = (c.relation, 'subject', c.subject)
LEFT JOIN fits AS o ON (o.relation, o.role, o.entity) = (c.relation, 'object', c.object)
LEFT JOIN uses ON (uses.relation, uses.object) = (c.relation, c.object)
LEFT JOIN coarser ON (coarser.subject, coarser.relation, coarser.object) = (c.subject, c.relation, c.object)
