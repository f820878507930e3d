-- A row is a quad that one graph has and another lacks.
SELECT line FROM these WHERE hash IN (SELECT hash FROM these EXCEPT SELECT hash FROM those)
