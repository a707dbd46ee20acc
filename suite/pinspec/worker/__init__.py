"""The child process that interprets plans."""
