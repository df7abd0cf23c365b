# Records the tests of unittest, from the lists in which a run's result keeps those that did not pass.

import os
import sys

import steadyhand_hooks as hooks

LISTS = {
    "skipped": "skipped",
    "expectedFailures": "skipped",
    "unexpectedSuccesses": "failed",
    "failures": "failed",
    "errors": "failed",
}

# The result of the run that is recorded, and how much of each of its lists has been read.
current = None
read = {}


def watch(main_module):
    from unittest.result import TestResult

    def new_program(cls, *_args, **_named):
        # `python -m unittest` begins before it imports the tests.
        is_command = sys._getframe(1).f_globals.get("__package__") == "unittest"
        if is_command and not {"-h", "--help"} & set(sys.argv):
            hooks.begin("unittest")
        return object.__new__(cls)

    main_module.TestProgram.__new__ = staticmethod(new_program)
    for name, listener in (("startTestRun", start_run), ("stopTest", stop_test), ("stopTestRun", stop_run)):
        setattr(TestResult, name, after(hooks.safely(listener), getattr(TestResult, name)))


def after(listener, method):
    def wrapped(result, *args, **named):
        listener(result, *args, **named)
        return method(result, *args, **named)

    return wrapped


def start_run(result):
    global current
    if current is not None or hooks.running == "pytest":
        return
    current = result
    read.clear()
    if not hooks.running:
        hooks.begin("unittest")


def stop_test(result, test):
    if result is not current:
        return
    status, message = "passed", None
    for subject, outcome, text in new_entries():
        if subject is test or (getattr(subject, "test_case", None) is test and outcome == "failed"):
            status, message = outcome, text
        elif not hasattr(subject, "test_case"):
            record_fixture(subject, outcome, text)
    if type(test).__name__ == "_FailedTest":  # stands for a module that could not be imported
        hooks.write(type="error", message=message)
    else:
        record(test, status, message if status == "failed" else None)


def stop_run(result):
    global current
    if result is not current:
        return
    for entry in new_entries():
        record_fixture(*entry)
    current = None
    # A run that an exception ends is also stopped.
    if not isinstance(sys.exc_info()[1], (SystemExit, KeyboardInterrupt)):
        hooks.end()


def new_entries():
    for name, status in LISTS.items():
        entries = getattr(current, name)
        for entry in entries[read.get(name, 0) :]:
            subject, text = entry if isinstance(entry, tuple) else (entry, "It was expected to fail.")
            yield subject, status, with_error_first(str(text))
        read[name] = len(entries)


def with_error_first(traceback):
    """Puts what follows the last frame before the frames."""
    lines = traceback.rstrip().split("\n")
    last_frame = max((at for at, line in enumerate(lines) if line.startswith('  File "')), default=-1)
    error = next((at for at in range(last_frame + 1, len(lines)) if not lines[at].startswith(" ")), 0)
    return "\n".join(lines[error:] + lines[:error])


def record(test, status, message):
    # A doctest's class is not in the module that it tests.
    doctest = getattr(test, "_dt_test", None)
    module = type(test).__module__
    is_ours = module.split(".")[0] != "unittest"
    file = doctest.filename if doctest else is_ours and getattr(sys.modules.get(module), "__file__", None)
    name = test.id()
    names = name[len(module) + 1 :].split(".", 1) if name.startswith(module + ".") else [name]
    hooks.write(type="test", names=names, file=os.path.abspath(file) if file else None, status=status, message=message)


def record_fixture(subject, status, message):
    """For the setup or teardown of a class or a module, which is no test."""
    if status == "failed":
        hooks.write(type="error", message=message)
    else:
        hooks.write(type="test", names=[subject.id()], status=status)
