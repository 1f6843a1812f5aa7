import os

# Set before anything imports boto3, so that no test can find a real account or a developer's own data.
for name in [name for name in os.environ if name.startswith(("AWS_", "WAKEFUL_"))]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
)

pytest_plugins = ["tests.support.receiver", "tests.support.server"]
