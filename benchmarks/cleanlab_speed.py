"""A whole run against cleanlab, which finds only the strays, on clusters of 5 or more records.

python -m benchmarks.cleanlab_speed FOLDER SET...
"""

import sys
from pathlib import Path

import numpy as np
from cleanlab.filter import find_label_issues
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import e2l
from benchmarks import sets
from benchmarks.run_speed import seconds

FOLDS = 5


def main(folder: Path, name: str) -> None:
    clusters = sets.by_entity(sets.load(folder, name)[0]).values()
    records = [record for members in clusters if len(members) >= FOLDS for record in members]
    labels = np.unique([record.entity_id for record in records], return_inverse=True)[1]

    def cleanlab() -> None:
        vectors = TfidfVectorizer().fit_transform(record.text for record in records)
        chances = cross_val_predict(
            LogisticRegression(), vectors, labels, cv=FOLDS, method="predict_proba"
        )
        find_label_issues(labels, chances, n_jobs=1)  # its worker processes only slow it here

    ours, theirs = seconds(lambda: e2l.label(records)), seconds(cleanlab, runs=2)
    print(
        f"{name}, {len(records):,} records: {theirs / ours:.0f}x faster than cleanlab "
        f"({ours:.2f} s, {theirs:.1f} s)"
    )


if __name__ == "__main__":
    for name in sys.argv[2:]:
        main(Path(sys.argv[1]), name)
