-- A row is a pair of mentions that may state a relation, with what a model reads in it and where it stands.
SELECT * EXCLUDE (arguments, readings, keywords, vector), arguments[1] AS head, arguments[2] AS tail, readings, keywords, vector
FROM (
    SELECT
        version, document, start, page, text, key, input, readings, vector,
        [[starts[k + 1], starts[k + 1] + length(words[k + 1])] FOR k IN keywords] AS keywords,
        [
            {
                'first': m.first, 'span': m.span, 'antecedent': m.antecedent, 'form': m.form, 'entity': m.entity,
                'label': m.label, 'kind': coalesce(kinds[i], m.kind), 'sort': m.sort, 'linking': m.linking, 'coreference': m.coreference,
                'list': m.list, 'stands_for': if(m.form IN ('pronoun', 'nominal', 'demonym'), m.label, NULL),
                'at': if(i = 1, head_at, tail_at),
                'is_known': len(m.types) > 0, 'is_topic': list_contains(m.cues, 'topic')
            } FOR m, i IN [mentions[head_at + 1], mentions[tail_at + 1]]
        ] AS arguments
    FROM readings JOIN sentences USING (input)
)
