"""APScheduler on its SQLAlchemy store, set to run a job however late it is."""

import sys
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler

from benchmarks.peers import INTENT, THREADS, deliver, take_orders

scheduler = BackgroundScheduler(
    jobstores={"default": SQLAlchemyJobStore(f"sqlite:///{sys.argv[1]}/jobs.db")},
    executors={"default": ThreadPoolExecutor(THREADS)},
    job_defaults={"misfire_grace_time": None},
    timezone=UTC,
)
scheduler.start()
take_orders(
    lambda job, at: scheduler.add_job(
        deliver, "date", run_date=datetime.fromtimestamp(at, UTC), args=(job, INTENT), id=job
    )
)
