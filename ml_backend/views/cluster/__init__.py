"""One task for each cluster: today's screen, `rows`, and that of version 0.1, `marked`."""
