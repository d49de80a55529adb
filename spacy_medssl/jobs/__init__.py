"""Run a pipeline over records: in this process, in workers, or on a cluster."""
