"""A backend's stored bytes as text, and back again, without any of Wakeful's own reading or writing."""

import json
import sqlite3
from contextlib import closing

import boto3

# Stands for the receiver's address, which differs from one run to the next.
RECEIVER = "http://receiver.invalid/hook"
DATABASE = "wakeful.db"
SUFFIXES = {"sqlite": "sqlite.sql", "moto": "dynamodb.jsonl"}


def _table(server):
    aws = server.host("GET", "/dev/aws")
    return boto3.client("dynamodb", aws["region"], endpoint_url=aws["endpoint"]), aws["table"]


def dump(backend, server):
    if backend == "moto":
        client, table = _table(server)
        pages = client.get_paginator("scan").paginate(TableName=table)
        return "".join(json.dumps(item) + "\n" for page in pages for item in page["Items"])
    with closing(sqlite3.connect(server.data / DATABASE)) as database:
        [version] = database.execute("PRAGMA user_version").fetchone()
        pragmas = ["PRAGMA journal_mode = WAL;", f"PRAGMA user_version = {version};"]
        return "\n".join([*pragmas, *database.iterdump(), ""])


def restored(backend, text, serve, folder, clock):
    """A server that holds what `dump` gave. On AWS that is a restored table, without rules or messages."""
    if backend == "sqlite":
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            database.executescript(text)
        return serve(data=folder, clock=clock)
    server = serve("moto", clock=clock)
    client, table = _table(server)
    puts = [{"PutRequest": {"Item": json.loads(line)}} for line in text.splitlines()]
    for start in range(0, len(puts), 25):
        client.batch_write_item(RequestItems={table: puts[start : start + 25]})
    return server
