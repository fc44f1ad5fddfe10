"""The least that FastAPI and Redis can do: the peer of the HTTP figures."""

import os
from contextlib import asynccontextmanager

import redis.asyncio
from fastapi import FastAPI, Response

store = redis.asyncio.from_url(os.environ["BARE_REDIS_URL"])


@asynccontextmanager
async def lifespan(_):
    await store.set("job", "{}")
    yield


app = FastAPI(lifespan=lifespan)


@app.get("/jobs/{job_id}")
async def one_read(job_id: str):
    return Response(await store.get(job_id), media_type="application/json")
