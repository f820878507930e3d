-- A row is one of the `chosen` triples with its evidence, whose spans change sides if it was read in reverse.
-- The first sentences are `skipped` if the checker did not confirm them.
SELECT
    * EXCLUDE (sentences),
    if(
        is_reversed,
        [
            struct_update(
                e, subject_span := e.object_span, object_span := e.subject_span,
                subject_antecedent := e.object_antecedent, object_antecedent := e.subject_antecedent
            ) FOR e IN sentences
        ],
        sentences
    ) AS evidence
FROM (
    SELECT chosen.* EXCLUDE (cited), evidence[skipped + 1:] AS sentences
    FROM chosen JOIN candidates ON candidates.bag = chosen.bag AND candidates.relation = chosen.read_as
    UNION ALL
    SELECT * EXCLUDE (cited), [cited] FROM chosen WHERE bag IS NULL
)
