"""`e2l label` on this machine's threads, against a Dask worker for each core.

python -m benchmarks.dask_speed
"""

import filecmp
import os
import resource
import tempfile
from pathlib import Path

from benchmarks.dask_cluster import cluster
from benchmarks.scale import E2L, measure, saved
from benchmarks.synthetic import catalogue


def main() -> None:
    for records in 100_000, 1_000_000:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            command = E2L, "label", saved(catalogue(records), folder / "in.parquet"), "--out"
            local = measure(*command, folder / "local.parquet")
            with cluster(folder, os.cpu_count() or 1) as (client, _):
                address = client.scheduler.address
                remote = measure(*command, folder / "dask.parquet", "--scheduler", address)
                peaks = client.run(resource.getrusage, resource.RUSAGE_SELF).values()
            same = filecmp.cmp(folder / "local.parquet", folder / "dask.parquet", shallow=False)
        print(
            f"Dask, {records:,} records: {remote.seconds / local.seconds:.2f}x a local run "
            f"({local}); {len(peaks)} workers of at most "
            f"{max(each.ru_maxrss for each in peaks) * 1024 / 1e9:.2f} GB, the command "
            f"{remote.gigabytes:.2f} GB; {'the same' if same else 'A DIFFERENT'} file",
            flush=True,
        )


if __name__ == "__main__":
    main()
