"""Find the mentions in annotated documents, and resolve each to an entity of the KB or to a new one."""
