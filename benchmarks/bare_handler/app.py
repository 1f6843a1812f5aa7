"""What a cold start is compared with: the same three libraries, and one call to DynamoDB."""

import os

import boto3
from aws_lambda_powertools import Logger
from pydantic import BaseModel

logger = Logger()
dynamodb = boto3.client("dynamodb")


class Event(BaseModel):
    key: str


def handler(event: dict[str, str], context: object) -> bool:
    key = {"S": Event.model_validate(event).key}
    return "Item" in dynamodb.get_item(TableName=os.environ["WAKEFUL_TABLE"], Key={"pk": key, "sk": key})
