import atexit
import os
import shutil
import tempfile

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
    "tests.support.with_target",
]
