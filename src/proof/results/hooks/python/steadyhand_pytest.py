# Records the tests of pytest, as one of its default plugins.

import os

import steadyhand_hooks as hooks

# With one of these options, pytest is not asked to test.
NO_RUN = ("help", "version", "markers", "showfixtures", "show_fixtures_per_test", "cacheshow")


def watch(config_module):
    config_module.default_plugins = (*config_module.default_plugins, __name__)


def pytest_load_initial_conftests(early_config):
    """Called before any of the project's code is imported."""
    start(early_config)


# As `@pytest.hookimpl(tryfirst=True)` would. pytest itself cannot be imported yet.
pytest_load_initial_conftests.pytest_impl = {"tryfirst": True}


@hooks.safely
def start(config):
    if hooks.running or any(getattr(config.known_args_namespace, option, None) for option in NO_RUN):
        return
    config.pluginmanager.register(Recorder(str(config.rootpath)))
    hooks.begin("pytest")


class Recorder:
    def __init__(self, root):
        self.root = root
        self.stopped = False
        # The status and message so far of each test that is under way.
        self.outcomes = {}
        # pytest's ids leave out a file that is outside its root folder.
        self.files = {}

    def pytest_itemcollected(self, item):
        self.files[item.nodeid.partition("::")[0]] = str(getattr(item, "path", ""))

    def pytest_collectreport(self, report):
        if report.failed:
            hooks.write(type="error", message=str(report.longrepr)[-hooks.LONGEST_TEXT :])
        elif report.skipped:
            self.record(report.nodeid, "skipped", None)

    def pytest_runtest_logreport(self, report):
        self.add(report)

    def pytest_keyboard_interrupt(self, excinfo):
        self.stopped = excinfo.typename == "Exit"  # by `pytest.exit()`

    def pytest_sessionfinish(self):
        if not self.stopped:
            hooks.end()

    @hooks.safely
    def add(self, report):
        """A test has a report for its setup, its call, each subtest and its teardown. Its first failure counts."""
        status, _ = self.outcomes.get(report.nodeid, (None, None))
        if report.failed and status != "failed":
            self.outcomes[report.nodeid] = ("failed", describe(report.longrepr))
        elif status is None and not hasattr(report, "context"):  # which a subtest has
            if report.skipped or (report.passed and report.when == "call"):
                self.outcomes[report.nodeid] = (report.outcome, None)
        if report.when == "teardown" and report.nodeid in self.outcomes:
            self.record(report.nodeid, *self.outcomes.pop(report.nodeid))

    def record(self, node_id, status, message):
        path, _, name = node_id.partition("::")
        file = self.files.get(path) or os.path.join(self.root, path)
        suites, bracket, parameters = (name or path).partition("[")
        names = suites.split("::")
        names[-1] += bracket + parameters
        hooks.write(type="test", names=names, file=file, status=status, message=message)


def describe(failure):
    crash = getattr(failure, "reprcrash", None)
    return "%s\n    at %s:%s" % (crash.message, crash.path, crash.lineno) if crash else str(failure)
