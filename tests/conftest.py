import atexit
import gc
import os
import shutil
import sys
import tempfile
import threading

import pytest

# Set before anything imports boto3, so that no test can find a real account or a developer's own data.
for name in [name for name in os.environ if name.startswith(("AWS_", "WAKEFUL_"))]:
    del os.environ[name]
_home = tempfile.mkdtemp(prefix="wakeful-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(
    XDG_DATA_HOME=os.path.join(_home, "data"),
    XDG_STATE_HOME=os.path.join(_home, "state"),
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
)

pytest_plugins = [
    "tests.support.aws_calls",
    "tests.support.receiver",
    "tests.support.server",
    "tests.support.sockets",
    "tests.support.with_target",
]

# Most tests with a server get it through one of these. `QuickRun` finds the others as they start theirs.
SERVER_FIXTURES = {"browser", "http_server", "receiver", "serve"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only tests that start no server and are not slow")


def pytest_configure(config):
    if config.getoption("--quick"):
        quick_run = QuickRun()
        config.pluginmanager.register(quick_run)
        sys.addaudithook(quick_run.stop_before_a_server)


def pytest_collection_modifyitems(items):
    """Begin with the tests that wait for other processes. At the end, they would leave processors idle."""
    items.sort(key=lambda item: not item.nodeid.startswith(("tests/cli/", "tests/e2e/")))


@pytest.fixture(autouse=True, scope="module")
def _keep_collections_short():
    """Hide what is already loaded from the garbage collector.

    With every library in one process, a full collection takes over a second. It stops each receiver and
    server in the process meanwhile, and Wakeful then takes a quick receiver for a slow one.
    """
    gc.collect()
    gc.freeze()


class QuickRun:
    """Leaves out the tests that start a server, and those that are marked `slow`.

    No test has to say that it starts a server. One that uses none of `SERVER_FIXTURES` is skipped at the
    moment when it would bind a socket or start another Python, whose sockets cannot be seen from here.
    """

    def __init__(self):
        self._test_thread = None
        self._other_thread_started_server = False

    def pytest_collection_modifyitems(self, config, items):
        quick, others = [], []
        for item in items:
            is_quick = SERVER_FIXTURES.isdisjoint(item.fixturenames) and not item.get_closest_marker("slow")
            (quick if is_quick else others).append(item)
        config.hook.pytest_deselected(items=others)
        items[:] = quick

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self):
        return (yield from self._watched())

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self):
        return (yield from self._watched())

    def _watched(self):
        self._test_thread, self._other_thread_started_server = threading.current_thread(), False
        try:
            result = yield
        finally:
            self._test_thread = None
        if self._other_thread_started_server:
            pytest.fail("A thread of this test starts a server. Mark the test `slow`.", pytrace=False)
        return result

    def stop_before_a_server(self, event, arguments):
        """Python calls this before each audited action, and an exception from here prevents the action."""
        if self._test_thread is None or not _may_start_a_server(event, arguments):
            return
        if threading.current_thread() is self._test_thread:
            pytest.skip("it starts a server or another Python")
        # A skip would end only that thread, and leave the test waiting for it.
        self._other_thread_started_server = True


def _may_start_a_server(event, arguments):
    if event == "subprocess.Popen":
        # Other programs pass, because libraries start them too: importing croniter runs `file`.
        program = os.path.basename(os.fsdecode(arguments[0]))
        return program.startswith(("python", "wakeful"))
    return event == "socket.bind"
