-- The numbers behind readiness and the metrics.

local totals, stored = {}, call('HGETALL', TOTALS)
for index = 1, #stored, 2 do totals[stored[index]] = tonumber(stored[index + 1]) end
local oldest = call('ZRANGE', QUEUED, 0, 0, 'WITHSCORES')[2]
local used, most = storage()

return cjson.encode({
  worker_names = live_workers(), workers = #live_workers(),
  slots = live_slots(), queued = call('ZCARD', QUEUED), running = call('ZCARD', LEASES),
  oldest_seconds = now - (oldest or now), storage_used = used, storage_limit = most,
  webhooks = call('ZCARD', WEBHOOKS), totals = totals, bounds = DURATION_BOUNDS,
})
