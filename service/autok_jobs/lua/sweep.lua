-- Recover tasks from dead workers, find lost messages, and remove what has expired.

local BATCH = 200 -- bounds the script's time; the next sweep takes the rest
local OUTAGE_SECONDS = 2.5 -- a gap this long between sweeps means that Redis may have been away
local IN_FLIGHT_SECONDS = 2 -- a message this new may still be on its way into or out of its queue

local function due_by(key, time, most) return call('ZRANGEBYSCORE', key, '-inf', time, 'LIMIT', 0, most or BATCH) end

-- Removal comes first: at maxmemory, Redis runs a script only if its first write frees memory.
for _, id in ipairs(due_by(JOB_EXPIRY, now)) do remove(id) end
for _, id in ipairs(due_by(DATASET_EXPIRY, now)) do stop_keeping_dataset(id) end

-- No worker could renew a lease while Redis was away, so all get time to do it now.
local sweeps = fields(TOTALS, 'swept', 'steady_since')
local steady_since = now - (sweeps.swept or 0) > OUTAGE_SECONDS and now or tonumber(sweeps.steady_since)
call('HSET', TOTALS, 'swept', now, 'steady_since', steady_since)
local lost = now - steady_since >= args.lease / 2 and due_by(LEASES, now) or {}
for _, id in ipairs(lost) do
  if call('ZSCORE', LEASES, id) then lose(id, 'worker_lost', args.error) end
end

for _, id in ipairs(call('SMEMBERS', ISSUING)) do issue_steps(id) end -- workers may have joined

-- Messages are taken in order, so when a queue holds fewer than there are tasks waiting, the oldest are lost.
local function republish(queue, ids)
  for _, id in ipairs(ids) do enqueue(id, queue) end
end
local issued = #due > 0
for _, queue in ipairs({ URGENT, TASKS }) do
  local unpublished = due_by(waiting_key(queue), UNPUBLISHED)
  local missing = call('ZCARD', waiting_key(queue)) - call('LLEN', queue)
  if #unpublished > 0 then
    republish(queue, unpublished)
  elseif missing > 0 and not issued then
    republish(queue, due_by(waiting_key(queue), now - IN_FLIGHT_SECONDS, math.min(missing, BATCH)))
  end
end

return cjson.encode({ due = due, lost = lost })
