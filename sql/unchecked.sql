-- A row is one of the `doubtful` candidates that was not checked `before` on the same sentences.
FROM doubtful ANTI JOIN before USING (bag, relation, digest) ORDER BY bag, relation
