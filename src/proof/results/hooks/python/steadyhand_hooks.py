# What the Python hooks share, and when each is loaded.
#
# The check's output must stay as it is, tracebacks included. So the hooks wrap only functions that call no test.

import os
import sys
from posix import getpid, open as open_file, write as write_file  # taken now, since a test may replace them in `os`

FOLDER = os.path.dirname(os.path.abspath(__file__))
HOOKS = os.path.dirname(FOLDER)
PID = getpid()
RECORDS = os.path.join(os.path.dirname(HOOKS), "records", "%d-%s" % (PID, os.urandom(4).hex()))
LONGEST_TEXT = 20000
# The hook to load once each of these modules has been imported.
WATCHED = {"_pytest.config": "steadyhand_pytest", "unittest.main": "steadyhand_unittest"}

descriptor = None
# The runner that is at work in this process. Another that starts meanwhile was started by a test.
running = None


def safely(action):
    """Makes a function that never raises: a fault in a hook must not reach the check."""

    def attempt(*args, **named):
        try:
            return action(*args, **named)
        except Exception:
            return None

    return attempt


@safely
def write(**record):
    """Appends a line to this process's own file. Its form is in ../../records.ts."""
    global descriptor
    from json import JSONEncoder

    if getpid() != PID:
        return
    descriptor = descriptor or open_file(RECORDS, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    known = {key: value for key, value in record.items() if value is not None}
    cut = {key: value[:LONGEST_TEXT] if isinstance(value, str) else value for key, value in known.items()}
    write_file(descriptor, JSONEncoder().encode(cut).encode() + b"\n")


def begin(runner):
    """Also takes the hooks out of the environment, so that tests and what they start see it as it was."""
    global running
    running = runner
    write(type="begin", runner=runner)
    if "steadyhand_exit" in sys.modules:
        sys.modules["steadyhand_exit"].stop()
    option = "--require=" + os.path.join(HOOKS, "node.cjs")
    remove_entry("NODE_OPTIONS", " ", option)
    remove_entry("MOCHA_OPTIONS", " ", option)
    remove_entry("PYTHONPATH", ":", FOLDER)


def end():
    global running
    running = None
    write(type="end")


def remove_entry(name, separator, ours):
    rest = [entry for entry in os.environ.get(name, ours).split(separator) if entry != ours]
    if rest:
        os.environ[name] = separator.join(rest)
    else:
        os.environ.pop(name, None)


def load(name):
    """Imports a hook by its path, since this folder does not stay on `sys.path`."""
    from _frozen_importlib_external import SourceFileLoader

    module = sys.modules[name] = type(sys)(name)
    SourceFileLoader(name, os.path.join(FOLDER, name + ".py")).exec_module(module)
    return module


class ImportWatcher:
    """Finds no module of its own: it has a hook called after one of the watched modules has run."""

    def find_spec(self, name, path=None, target=None):
        hook = WATCHED.pop(name, None)
        return hook and self.with_hook(hook, name, path)

    @safely
    def with_hook(self, hook, name, path):
        from _frozen_importlib_external import PathFinder, SourceFileLoader

        class Loader(SourceFileLoader):
            def exec_module(self, module):
                super().exec_module(module)
                safely(lambda: load(hook).watch(module))()

        spec = PathFinder.find_spec(name, path)
        if type(spec.loader) is SourceFileLoader:
            spec.loader = Loader(name, spec.origin)
            return spec


def start():
    sys.meta_path.insert(0, ImportWatcher())
    if sys.argv[0] != "-m":
        load("steadyhand_exit").watch()
