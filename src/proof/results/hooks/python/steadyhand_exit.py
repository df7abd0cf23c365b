# Records who ended a script before its last line, with exit code 0.

import atexit
import os
import sys

from steadyhand_hooks import safely, write

# The scripts that led to this process, one on each line.
STARTED_BY = "STEADYHAND_STARTED_BY"

started_by = [line for line in os.environ.get(STARTED_BY, "").split("\n") if line]
is_inline = sys.argv[0] == "-c"
script = None if is_inline else os.path.abspath(sys.argv[0])
# The frame of the script's top level. It still tells where it stopped after it has.
main = None
# Of the last call of `sys.exit`, which the script may have caught: its exit code, the script's line, and the stack.
last_exit = None
real_exits = os._exit, sys.exit


def watch():
    os.environ[STARTED_BY] = "\n".join(started_by + [script or "-c"])
    real_exit = os._exit

    def _exit(status):
        if status == 0:
            safely(record)(callers())
        real_exit(status)

    class exit:
        """Called like a function. The real one raises only after ours has returned, so no traceback shows ours."""

        def __new__(cls, code=None, *_):
            note_exit(code)
            return object.__new__(cls)

        __init__ = staticmethod(sys.exit)

    # So that each is pickled under the name of the function that it stands in for.
    _exit.__module__, _exit.__qualname__ = "os", "_exit"
    exit.__module__, exit.__qualname__ = "sys", "exit"
    os._exit, sys.exit = _exit, exit
    sys.setprofile(find_main)
    atexit.register(check_ending)


def stop():
    """A runner's own hook tells whether it got to its end, so its tests get the real functions."""
    os._exit, sys.exit = real_exits
    atexit.unregister(check_ending)


def find_main(frame, _event, _arg):
    global main
    if frame.f_globals.get("__name__") == "__main__":
        main = frame
        sys.setprofile(None)


def callers():
    """The files on the stack, innermost first."""
    frame, files = sys._getframe(), []
    while frame:
        name = frame.f_code.co_filename
        files.append(name if name.startswith("<") else os.path.abspath(name))
        frame = frame.f_back
    return files


@safely
def note_exit(code):
    global last_exit
    last_exit = (code, main.f_lineno, callers())


@safely
def check_ending():
    from opcode import opname

    returned = opname[main.f_code.co_code[main.f_lasti]].startswith("RETURN_")
    if returned or hasattr(sys, "last_value"):  # the latter: an exception that nothing caught
        return
    code, line, stack = last_exit or (None, None, None)
    if line != main.f_lineno:
        record(None)  # by `raise SystemExit`, which leaves no trace of where it was
    elif not code:
        record(stack)


def record(stack):
    # The code follows "-c", and the script's own arguments follow the code.
    code = getattr(sys, "orig_argv", [None] * len(sys.argv))[-len(sys.argv)] if is_inline else None
    write(type="exit", script=script, code=code, isTest=False, startedBy=started_by, stack=stack, line=main.f_lineno)
