"""The `e2l-studio` command."""
