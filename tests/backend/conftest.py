from contextlib import closing

import pytest

from ml_backend.storage.store import Store
from ml_backend.studio import label_config

STAMP = "2027-01-01T00:00:00.000001Z"


@pytest.fixture(scope="session")
def pulled_tasks(example):
    """The example records as Label Studio's API lists them."""
    return [
        {
            "id": number,
            "created_at": STAMP,
            "updated_at": STAMP,
            "data": {"text": record.text, "cluster_id": record.entity_id},
        }
        for number, record in enumerate(example, 1)
    ]


@pytest.fixture(scope="session")
def fill(pulled_tasks):
    """Leaves a store in a folder as a first pull would."""

    def make(folder, tasks=pulled_tasks):
        with closing(Store(folder)) as store:
            store.update(config=label_config.shipped().strip(), cursor=STAMP)
            store.absorb(tasks)
            store.read_again()
        return folder

    return make
