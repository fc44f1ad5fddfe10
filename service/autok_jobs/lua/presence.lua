-- A worker says how many of its slots take tasks. With none, it is leaving or stuck.

local PRESENCE_SECONDS = 4 -- a worker reports every second, so it may miss three

call('ZREMRANGEBYSCORE', WORKERS, '-inf', now)
local prefix = args.worker .. ':'
for _, worker in ipairs(live_workers()) do
  if string.sub(worker, 1, #prefix) == prefix then call('ZREM', WORKERS, worker) end
end
if args.slots > 0 then call('ZADD', WORKERS, now + PRESENCE_SECONDS, prefix .. args.slots) end
return 'null'
