"""Each project's local copy, and keeping it equal to Label Studio's."""
