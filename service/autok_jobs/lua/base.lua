-- The arguments, the clock and the keys. This, storage.lua and lifecycle.lua precede every script.

local args = cjson.decode(ARGV[1])
local call = redis.call
local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6

local URGENT, TASKS = 'autok:urgent', 'autok:tasks' -- Celery's lists, which are only ever read here
local QUEUED = 'autok:queued' -- jobs and comparisons that are queued, by creation
local LEASES = 'autok:leases' -- running tasks, by the end of their lease
local ISSUING = 'autok:comparing' -- comparisons, and jobs with rounds, that have not ended
local JOB_EXPIRY, DATASET_EXPIRY = 'autok:expiry:jobs', 'autok:expiry:datasets'
local WEBHOOKS = 'autok:webhooks' -- deliveries, by when each is due or its lease ends
local WORKERS = 'autok:workers' -- "host:name:slots", by when each counts as gone
local TOTALS = 'autok:totals' -- the metrics' counters, the bytes reserved, and the sweep's clock

local function job_key(id) return 'autok:job:' .. id end
local function dataset_key(id) return 'autok:dataset:' .. id end
local function model_key(owner, name) return 'autok:models:' .. owner .. ':' .. name end
local function version_key(id) return 'autok:version:' .. id end
local function webhook_key(id) return 'autok:webhook:' .. id end
local function child_key(record, name) return 'autok:' .. name .. string.sub(record, #'autok:') end
local function steps_key(id) return child_key(job_key(id), 'steps') end -- those that are queued or running
local function rounds_key(id) return child_key(job_key(id), 'rounds') end -- the open round, and all outputs
local function wake_key(id) return child_key(job_key(id), 'wake') end -- the list that a coordinator waits on
local function waiting_key(queue) return queue .. ':waiting' end -- tasks, by when they were published
local function costs_key(kind) return 'autok:costs:' .. kind end -- the same tasks, by their estimate
local function host_key(host) return 'autok:host:' .. host end -- the tasks that run on a host

local function list_key(owner, kind, status)
  return 'autok:list:' .. owner .. ':' .. kind .. (status and ':' .. status or '')
end

-- The named fields of a hash, as a table. A missing field is false.
local function fields(key, ...)
  local names, found = { ... }, {}
  for index, value in ipairs(call('HMGET', key, ...)) do found[names[index]] = value end
  return found
end

local function count(name, amount) call('HINCRBYFLOAT', TOTALS, name, amount or 1) end

local function live_workers() return call('ZRANGEBYSCORE', WORKERS, now, '+inf') end

local function live_slots()
  local slots = 0
  for _, worker in ipairs(live_workers()) do slots = slots + string.match(worker, '%d+$') end
  return slots
end
