-- A row is one of the `chosen` triples with its evidence, whose spans change sides if it was read in reverse.
-- The first sentences are `skipped` if the checker did not confirm them. A stored offset in a title is negative, as
-- kgpop/titles.py has it. Here it counts in the title, and an antecedent there is left out.
WITH read AS (
    SELECT chosen.* EXCLUDE (cited), evidence[skipped + 1:] AS sentences
    FROM chosen JOIN candidates ON candidates.bag = chosen.bag AND candidates.relation = chosen.read_as
    UNION ALL
    SELECT * EXCLUDE (cited), [cited] FROM chosen WHERE bag IS NULL
)
SELECT
    * EXCLUDE (sentences),
    [
        {
            'document': e.document, 'field': if(e.start < 0, 'title', NULL), 'page': e.page, 'text': e.text,
            'start': e.start & 1073741823, 'end': e."end" & 1073741823,
            'subject_span': [edge & 1073741823 FOR edge IN if(is_reversed, e.object_span, e.subject_span)],
            'object_span': [edge & 1073741823 FOR edge IN if(is_reversed, e.subject_span, e.object_span)],
            'subject_antecedent': [a FOR a IN [if(is_reversed, e.object_antecedent, e.subject_antecedent)] IF a[1] >= 0][1],
            'object_antecedent': [a FOR a IN [if(is_reversed, e.subject_antecedent, e.object_antecedent)] IF a[1] >= 0][1],
            'keywords': [[edge & 1073741823 FOR edge IN span] FOR span IN e.keywords]
        } FOR e IN sentences
    ] AS evidence
FROM read
