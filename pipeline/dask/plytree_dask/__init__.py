"""Runs a plytree job on a Dask cluster. The command `plytree-dask` is its interface."""
