-- How a record changes state. A task is what a worker runs: a job, or a step. A step is one run of a
-- comparison, or one part of a round that a job with a source hands out. That job is the round's coordinator.

local DURATION_BOUNDS = { 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 3600 }
local UNPUBLISHED = 0
local due = {} -- the messages that the caller must publish, as { queue, id }

local function announce(what, id) call('PUBLISH', 'autok:announcements', what .. ' ' .. id) end

local function observe(name, seconds)
  count(name .. ':sum', seconds)
  for _, bound in ipairs(DURATION_BOUNDS) do
    if seconds <= bound then return count(name .. ':' .. bound) end
  end
  count(name .. ':+Inf')
end

local function set_status(id, status)
  local job = fields(job_key(id), 'kind', 'owner', 'status', 'created')
  call('HSET', job_key(id), 'status', status)
  if job.kind == 'step' then return end
  if job.status then call('ZREM', list_key(job.owner, job.kind, job.status), id) end
  call('ZADD', list_key(job.owner, job.kind, status), job.created, id)
  if status == 'queued' then call('ZADD', QUEUED, job.created, id) else call('ZREM', QUEUED, id) end
  announce((status == 'queued' or status == 'running') and 'changed' or 'ended', id)
end

-- Without `published`, the caller publishes the message; with UNPUBLISHED, the sweep does.
-- The field `lane` holds the name of the task's Celery queue.
local function enqueue(id, queue, published)
  local task = fields(job_key(id), 'kind', 'cost', 'round')
  set_status(id, 'queued')
  call('HSET', job_key(id), 'lane', queue, 'published', published or now)
  call('ZADD', waiting_key(queue), published or now, id)
  if not task.round then call('ZADD', costs_key(task.kind), task.cost, id) end
  if not published then due[#due + 1] = { queue, id } end
end

-- Take a task off the queue, and away from the worker that holds it.
local function withdraw(id)
  local task = fields(job_key(id), 'kind', 'lane', 'host', 'parent')
  call('ZREM', LEASES, id)
  if task.host then call('SREM', host_key(task.host), id) end
  if task.lane then call('ZREM', waiting_key(task.lane), id) end
  call('ZREM', costs_key(task.kind), id)
  local parent = task.parent and job_key(task.parent)
  if parent and call('HGET', parent, 'taken') == id then call('HDEL', parent, 'taken') end
end

local function claim_stands()
  local task = fields(job_key(args.id), 'status', 'attempts')
  return task.status == 'running' and tonumber(task.attempts) == args.attempt
end

local function drop_step(parent, id)
  withdraw(id)
  call('DEL', job_key(id))
  call('SREM', steps_key(parent), id)
end

local function drop_steps(parent)
  for _, step in ipairs(call('SMEMBERS', steps_key(parent))) do drop_step(parent, step) end
end

-- Write the record of the next step, and answer with its id.
local function add_step(parent, cost)
  local job = fields(job_key(parent), 'issued', 'open_round')
  local id = parent .. '.' .. (job.open_round and job.open_round .. '.' or '') .. job.issued
  call('HSET', job_key(id), 'version', args.version, 'kind', 'step', 'parent', parent, 'index', job.issued,
    'attempts', 0, 'cost', cost)
  if job.open_round then call('HSET', job_key(id), 'round', job.open_round) end
  call('SADD', steps_key(parent), id)
  call('HINCRBY', job_key(parent), 'issued', 1)
  return id
end

-- Queue only enough steps to keep every slot busy, so that other jobs never wait behind them all.
-- A coordinator fills one slot itself, whether or not it has taken a part.
local function issue_steps(id)
  local key = job_key(id)
  local job = fields(key, 'runs', 'parts', 'issued', 'cost', 'taken')
  local room = live_slots() - call('SCARD', steps_key(id)) + (job.runs and 1 or job.taken and 0 or -1)
  for _ = 1, math.min((job.runs or job.parts) - job.issued, room) do enqueue(add_step(id, job.cost), TASKS) end
  if job.issued == job.runs and call('HLEN', child_key(key, 'runs')) == tonumber(job.runs) then
    enqueue(add_step(id, 0), URGENT) -- the summary
  end
end

-- Give a job its final status. A step's failure is its parent's.
local function conclude(task_id, status, failure)
  local id = call('HGET', job_key(task_id), 'parent') or task_id
  local key = job_key(id)
  local job = fields(key, 'kind', 'started', 'reserve', 'retention', 'webhook_url')
  withdraw(id)
  drop_steps(id)
  call('UNLINK', child_key(key, 'runs'), wake_key(id))
  drop_record(rounds_key(id))
  drop_blob(key, 'previous')
  call('SREM', ISSUING, id)
  call('HSET', key, 'finished', now, 'expires', now + job.retention)
  if failure then call('HSET', key, 'error', failure) end
  call('ZADD', JOB_EXPIRY, now + job.retention, id)
  count('reserved', -job.reserve)
  count('ended:' .. job.kind .. ':' .. status)
  if job.started then observe('run', now - job.started) end
  if job.webhook_url then -- a record of its own, so that it outlives a job that is deleted or expires
    call('HSET', webhook_key(id), 'url', job.webhook_url, 'kind', job.kind, 'status', status, 'finished', now)
    call('ZADD', WEBHOOKS, now, id)
  end
  set_status(id, status)
end

local function requeue(id, cause, queue, published)
  withdraw(id)
  call('HDEL', job_key(id), 'progress')
  count('retries:' .. cause)
  enqueue(id, queue or URGENT, published or UNPUBLISHED)
  local taken = call('HGET', job_key(id), 'taken')
  if taken then
    withdraw(taken)
    enqueue(taken, URGENT, UNPUBLISHED)
  end
end

-- A coordinator that is lost while it runs a part spends one of that part's tries.
local function lose(id, cause, failure)
  local blamed = call('HGET', job_key(id), 'taken') or id
  if call('HINCRBY', job_key(blamed), 'losses', 1) >= args.max_tries then
    conclude(id, 'failed', failure)
  else
    requeue(id, cause)
  end
end

-- Remove an ended job, and whatever only it used.
local function remove(id)
  local key = job_key(id)
  local job = fields(key, 'kind', 'owner', 'status', 'dataset')
  call('ZREM', JOB_EXPIRY, id)
  if not job.kind then return end
  drop_record(key)
  call('ZREM', list_key(job.owner, job.kind), id)
  call('ZREM', list_key(job.owner, job.kind, job.status), id)
  if not job.dataset then return end
  call('HINCRBY', dataset_key(job.dataset), 'users', -1)
  drop_if_unused(job.dataset)
end
