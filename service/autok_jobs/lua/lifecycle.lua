-- How a record changes state. A task is what a worker runs: a job, or one step of a comparison.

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
  local task = fields(job_key(id), 'kind', 'cost')
  set_status(id, 'queued')
  call('HSET', job_key(id), 'lane', queue, 'published', published or now)
  call('ZADD', waiting_key(queue), published or now, id)
  call('ZADD', costs_key(task.kind), task.cost, id)
  if not published then due[#due + 1] = { queue, id } end
end

-- Take a task off the queue, and away from the worker that holds it.
local function withdraw(id)
  local task = fields(job_key(id), 'kind', 'lane', 'host')
  call('ZREM', LEASES, id)
  if task.host then call('SREM', host_key(task.host), id) end
  if task.lane then call('ZREM', waiting_key(task.lane), id) end
  call('ZREM', costs_key(task.kind), id)
end

local function claim_stands()
  local task = fields(job_key(args.id), 'status', 'attempts')
  return task.status == 'running' and tonumber(task.attempts) == args.attempt
end

local function drop_step(parent, id)
  withdraw(id)
  call('DEL', job_key(id))
  call('SREM', child_key(job_key(parent), 'steps'), id)
end

-- Queue only enough runs to keep every worker busy, so that other jobs never wait behind a whole comparison.
local function issue_steps(id)
  local key = job_key(id)
  local comparison = fields(key, 'runs', 'issued', 'cost')
  local runs, issued = tonumber(comparison.runs), tonumber(comparison.issued)
  local function issue(queue, cost)
    local step = id .. '.' .. issued
    call('HSET', job_key(step), 'version', args.version, 'kind', 'step', 'parent', id, 'index', issued,
      'attempts', 0, 'cost', cost)
    call('SADD', child_key(key, 'steps'), step)
    enqueue(step, queue)
    issued = call('HINCRBY', key, 'issued', 1)
  end
  for _ = 1, math.min(runs - issued, live_slots() + 1 - call('SCARD', child_key(key, 'steps'))) do
    issue(TASKS, comparison.cost)
  end
  if issued == runs and call('HLEN', child_key(key, 'runs')) == runs then issue(URGENT, 0) end
end

-- Give a job its final status. A step's failure is its comparison's.
local function conclude(task_id, status, failure)
  local id = call('HGET', job_key(task_id), 'parent') or task_id
  local key = job_key(id)
  local job = fields(key, 'kind', 'started', 'reserve', 'retention', 'webhook_url')
  withdraw(id)
  for _, step in ipairs(call('SMEMBERS', child_key(key, 'steps'))) do drop_step(id, step) end
  call('UNLINK', child_key(key, 'runs'))
  drop_blob(key, 'previous')
  call('SREM', COMPARING, id)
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
end

local function lose(id, cause, failure)
  if call('HINCRBY', job_key(id), 'losses', 1) >= args.max_tries then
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
  call('HINCRBY', dataset_key(job.dataset), 'users', -1)
  drop_if_unused(job.dataset)
end
