"""Label Studio's API and its label configs."""
