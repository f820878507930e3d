-- A row is a triple to publish or export: a published one that reaches $min_confidence, or with $all_candidates any.
FROM facts WHERE confidence >= $min_confidence AND (status = 'published' OR ($all_candidates AND status <> 'rejected'))
