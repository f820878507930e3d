-- A row is a quad that only one of the graphs `before` and `now` has.
WITH
quads AS NOT MATERIALIZED (SELECT *, false AS is_new FROM before UNION ALL SELECT *, true FROM now),
changed AS (SELECT hash FROM quads GROUP BY hash HAVING bool_and(is_new) = bool_or(is_new))
SELECT line, is_new FROM quads SEMI JOIN changed USING (hash)
