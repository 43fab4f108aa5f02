"""The time to learn from one more submit, at 50,000 records of which a tenth have been read.

python -m benchmarks.relearn_speed
"""

from itertools import groupby, pairwise
from statistics import median
from time import perf_counter, process_time

import e2l
from benchmarks.synthetic import catalogue
from e2l.run import pipeline

RECORDS, READ, SUBMITS = 50_000, 0.1, 5


def main() -> None:
    rows = list(catalogue(RECORDS))
    clusters = [
        [row["record_id"] for row in own] for _, own in groupby(rows, lambda r: r["entity_id"])
    ]
    records, labels, submits, memory = [e2l.Record(**row) for row in rows], [], [], e2l.Memory()
    for before, ids in pairwise(each for each in clusters if len(each) < 30):
        submit = [(ids[0], other, True) for other in ids[1:]] + [(ids[0], before[0], False)]
        if len(labels) < READ * RECORDS:
            labels += submit
        elif len(submits) < SUBMITS:
            submits.append(submit)

    check, checking = pipeline.check, []

    def timed(*given: object) -> object:
        started, found = perf_counter(), check(*given)
        checking.append(perf_counter() - started)
        return found

    pipeline.check = timed
    e2l.train(records, labels=labels, memory=memory)
    whole, busy = [], process_time()
    for submit in submits:
        labels, started = labels + submit, perf_counter()
        e2l.train(records, labels=labels, memory=memory)
        whole.append(perf_counter() - started)
    print(
        f"The checks: {checking[0]:.2f} s at first, {median(checking[1:]):.2f} s after a submit. "
        f"The whole training, with names: {median(whole):.2f} s, "
        f"{(process_time() - busy) / SUBMITS:.2f} s of processor time."
    )


if __name__ == "__main__":
    main()
