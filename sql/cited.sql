-- A row is one of the `chosen` triples with its evidence, whose spans change sides if it was read in reverse.
-- The first sentences are `skipped` if the checker did not confirm them.
SELECT
    chosen.*,
    if(
        is_reversed,
        [
            struct_update(
                e, subject_span := e.object_span, object_span := e.subject_span,
                subject_antecedent := e.object_antecedent, object_antecedent := e.subject_antecedent
            ) FOR e IN evidence[skipped + 1:]
        ],
        evidence[skipped + 1:]
    ) AS evidence
FROM chosen JOIN candidates ON (candidates.bag, candidates.relation) = (chosen.bag, chosen.read_as)
