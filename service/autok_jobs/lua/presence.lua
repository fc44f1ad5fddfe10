-- A worker says that it is taking tasks, or that it is leaving.

local PRESENCE_SECONDS = 4 -- a worker reports every second, so it may miss three

call('ZREMRANGEBYSCORE', WORKERS, '-inf', now)
if args.alive then
  call('ZADD', WORKERS, now + PRESENCE_SECONDS, args.worker)
else
  call('ZREM', WORKERS, args.worker)
end
return 'null'
