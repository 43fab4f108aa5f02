"""The real backend as a test's child, with a hold on its processes."""

import resource
from contextlib import ExitStack, suppress

import psutil

from ml_backend.commands import local


class Server:
    def __init__(self, folder, environment, *options):
        self.folder, self._environment, self._options = folder, environment, options
        self._port, self._running = local.free_port(), ExitStack()

    def start(self):
        earlier = psutil.Process().children()
        self.url = self._running.enter_context(
            local.backend(self.folder, self._port, self._environment, *self._options)
        )
        (self.master,) = set(psutil.Process().children()).difference(earlier)
        return self

    def stop(self):
        self._running.close()

    @property
    def workers(self):
        return self.master.children()

    @property
    def trainers(self):
        return [trainer for worker in self.workers for trainer in worker.children()]

    @property
    def log(self):
        return (self.folder / "backend.log").read_text()


def limit(processes, kind, most=resource.RLIM_INFINITY):
    for process in processes:
        process.rlimit(kind, (most, resource.RLIM_INFINITY))


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))
