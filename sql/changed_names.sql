-- A row is the key of a name that two KBs would link differently.
SELECT key FROM before FULL JOIN after USING (key) WHERE before.digest IS DISTINCT FROM after.digest ORDER BY key
