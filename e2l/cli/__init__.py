"""The `e2l` command and its terminal output."""
