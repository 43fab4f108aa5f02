"""Carrying out a run: on shards of whole entities, in threads or on a Dask cluster."""
