import os
from pathlib import Path

import pytest
from hypothesis import settings

import e2l

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def example_path():
    return Path(__file__).parents[1] / "examples" / "records.csv"


@pytest.fixture(scope="session")
def example(example_path):
    return e2l.read_records(example_path)


@pytest.fixture(scope="session")
def example_model(example):
    return e2l.train(example)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skips: {report.longrepr}"
    return report
