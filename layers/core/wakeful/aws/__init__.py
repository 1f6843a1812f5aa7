"""Adapters for DynamoDB, EventBridge Scheduler, SQS and Lambda."""
