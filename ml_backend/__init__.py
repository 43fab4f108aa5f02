"""The Label Studio ML backend, and the `e2l-studio` command."""
