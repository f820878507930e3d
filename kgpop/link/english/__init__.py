"""What the linker knows of English: word lists, word forms, the edges of names, pronouns and grammar."""
