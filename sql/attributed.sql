-- A row is a candidate triple with the run that published it: this one, unless the last graph had it by this model.
SELECT facts.*, coalesce(before.run, $run) AS run, coalesce(before.published_at, $now) AS published_at
FROM facts
LEFT JOIN (
    SELECT subject, predicate, object, run, published_at FROM before WHERE status = 'published' AND $same_model
) AS before USING (subject, predicate, object)
