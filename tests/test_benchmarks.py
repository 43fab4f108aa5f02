import pkgutil
from importlib import import_module

import pytest

import benchmarks


@pytest.mark.parametrize(
    "module", list(pkgutil.iter_modules(benchmarks.__path__)), ids=lambda each: each.name
)
def test_each_benchmark_still_imports_and_says_what_it_is(module):
    assert import_module(f"benchmarks.{module.name}").__doc__
