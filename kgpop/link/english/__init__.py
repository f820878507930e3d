"""What the linker knows of English: word lists, word forms, pronouns and grammar."""
