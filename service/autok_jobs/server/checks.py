"""Find out at the start whether a Redis can keep autok's promises, and name the cause if it cannot."""

import logging
import ssl
import time
from typing import Any

import redis

from autok.errors import AutokError
from autok_jobs.connections import blocking_client
from autok_jobs.logs import log

ACL = "~autok:* ~_kombu.binding* &autok:* +@all -@dangerous +info +config|get"
# Every command that autok and Celery send, with arguments of the right shape.
COMMANDS = (
    *(f"{name} autok:key" for name in ("DEL", "UNLINK", "EXISTS", "PERSIST", "GET", "HGETALL", "HKEYS")),
    *(f"{name} autok:key" for name in ("HLEN", "LLEN", "SCARD", "SMEMBERS", "ZCARD", "SUBSCRIBE")),
    *(f"{name} autok:key 0" for name in ("SET", "EXPIRE", "HGET", "HMGET", "HDEL", "SADD", "SREM")),
    *(f"{name} autok:key 0" for name in ("LPUSH", "RPUSH", "BRPOP", "ZREM", "ZSCORE", "PUBLISH")),
    *(f"{name} autok:key 0 0" for name in ("HSET", "HINCRBY", "HINCRBYFLOAT", "LRANGE", "ZADD", "ZRANGE")),
    *(f"{name} autok:key 0 0" for name in ("ZRANGEBYSCORE", "ZREVRANGEBYSCORE", "ZREMRANGEBYSCORE")),
    *(f"SADD _kombu.{name} 0" for name in ("binding.autok:key", "binding_permanent.autok:key")),
    *("RENAME autok:key autok:key", "SCRIPT LOAD 0", "EVALSHA 0 1 _kombu.binding_deadlines"),
    *("TIME", "INFO", "PING"),
)
_RETRY_SECONDS = 0.5  # so that the service starts within a second of Redis
_REMINDER_SECONDS = 30  # between log lines while it waits


def check_redis(url: str) -> str | None:
    """None if Redis is fit, or why it is away, which may pass. Raises `AutokError` for what will not."""
    client: Any = blocking_client(url)
    try:
        _check_permissions(client)
        info = client.info()
        if info["role"] != "master":
            return "it is a replica, and autok needs the primary"
        _check_fitness(info)
        if doubt := _doubt_about_syncing(client, info):
            advice = "a crash of Redis may lose accepted jobs; it needs appendonly yes and appendfsync always"
            log(f"{doubt}, so {advice}", logging.WARNING)
    except redis.AuthenticationError:
        raise _unfit("Redis refused the user name or password, or needs one") from None
    except redis.ResponseError as error:
        answer = str(error).partition(", with args")[0]  # those of AUTH are the password
        raise _unfit(f"Redis answered: {answer}") from None
    except redis.TimeoutError:
        return "it did not answer in time; if it is up, check whether it needs redis:// or rediss://"
    except redis.RedisError as error:
        if isinstance(cause := error.__context__, ssl.SSLCertVerificationError):
            advice = "name its authority's file with ?ssl_ca_certs=, and its host as the certificate does"
            raise _unfit(f"Redis's certificate is not trusted ({cause.verify_message}); {advice}") from None
        return f"{str(error).rstrip('.')}; if it is up, check whether it needs redis:// or rediss://"
    return None


def wait_for_redis(url: str) -> None:
    """Return once `check_redis` passes."""
    remind_at = time.monotonic()
    while away := check_redis(url):
        if time.monotonic() >= remind_at:
            log("waiting for Redis", logging.WARNING, cause=away)
            remind_at = time.monotonic() + _REMINDER_SECONDS
        time.sleep(_RETRY_SECONDS)


def _check_permissions(client: Any) -> None:
    """Redis checks a command's permissions when it joins a transaction, and this one is never run."""
    connection, denied = client.connection_pool.get_connection(), []
    try:
        connection.send_command("MULTI")
        connection.read_response()
        for command in COMMANDS:
            connection.send_command(*command.split())
            try:
                connection.read_response()
            except redis.exceptions.NoPermissionError:
                denied.append(command.split()[0])
            except redis.ResponseError:
                continue  # such as a replica's or a full server's, which say nothing of permissions
    finally:
        connection.disconnect()
        client.connection_pool.release(connection)
    if denied:
        names = ", ".join(dict.fromkeys(denied))
        raise _unfit(f"its user may not run {names} on autok's keys and channels; the ACL needs {ACL}")


def _check_fitness(info: dict[str, Any]) -> None:
    if info.get("cluster_enabled"):
        raise _unfit("it is a Redis cluster, and autok needs a single server")
    # The volatile policies evict only keys that expire, which hold nothing that was accepted.
    if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
        raise _unfit(f"Redis's maxmemory-policy is {policy}, which may evict accepted jobs; set noeviction")


def _doubt_about_syncing(client: Any, info: dict[str, Any]) -> str | None:
    if not info.get("aof_enabled"):
        return "Redis does not sync writes to disk"
    try:
        always = client.config_get("appendfsync").get("appendfsync") == "always"
    except redis.ResponseError:
        return "Redis does not say whether it syncs each write to disk"
    return None if always else "Redis does not sync each write to disk"


def _unfit(cause: str) -> AutokError:
    return AutokError(f"AUTOK_REDIS_URL: {cause}")
