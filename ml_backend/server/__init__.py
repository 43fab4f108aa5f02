"""Label Studio's requests over HTTP, and what each means for its project."""
