-- A row is a quad that one graph has and another lacks. Hashes of 128 bits stand for the lines, to save memory.
SELECT line FROM these WHERE md5_number(line) NOT IN (SELECT md5_number(line) FROM those)
