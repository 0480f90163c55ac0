"""`make update`. It needs only Python's own library, so a fresh handout runs it with no set-up."""
