"""The least that FastAPI, Celery and Redis can do: the peer of the HTTP figures."""

import os
import uuid
from contextlib import asynccontextmanager

import redis.asyncio
from celery import Celery
from fastapi import FastAPI, Response

URL = os.environ["BARE_REDIS_URL"]
celery = Celery(broker=URL.replace("unix://", "redis+socket://"))
blocking, store = redis.from_url(URL), redis.asyncio.from_url(URL)
announcements = store.pubsub(ignore_subscribe_messages=True)


@celery.task(name="nothing", ignore_result=True)
def nothing(job_id):
    blocking.pipeline().set(job_id, "{}").publish("ended", job_id).execute()


@asynccontextmanager
async def lifespan(_):
    await store.set("job", "{}")
    await announcements.subscribe("ended")
    yield


app = FastAPI(lifespan=lifespan)


@app.post("/jobs")
async def round_trip():
    """One caller at a time, so the next announcement is this job's."""
    job_id = uuid.uuid4().hex
    nothing.delay(job_id)
    await anext(announcements.listen())
    return Response(await store.get(job_id), media_type="application/json")


@app.get("/jobs/{job_id}")
async def one_read(job_id: str):
    return Response(await store.get(job_id), media_type="application/json")
