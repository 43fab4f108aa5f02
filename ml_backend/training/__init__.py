"""Training each project's model in other processes, and serving the newest."""
