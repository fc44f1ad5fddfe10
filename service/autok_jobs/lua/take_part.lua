-- Give a coordinator a part of its open round that no worker has claimed, if there is one.
-- The part has its own tries, like any step, but is held under the coordinator's lease.

if not claim_stands() then return '{"due":[]}' end

local key = job_key(args.id)
local job = fields(key, 'taken', 'parts', 'issued', 'cost')

local function earliest_queued()
  local earliest, found
  for _, id in ipairs(call('SMEMBERS', steps_key(args.id))) do
    local step = fields(job_key(id), 'status', 'index', 'attempts')
    if step.status == 'queued' and (not found or tonumber(step.index) < tonumber(found.index)) then
      earliest, found = id, step
    end
  end
  return earliest, found
end

local function choose()
  local queued, step = earliest_queued()
  if job.issued == job.parts or (queued and step.attempts ~= '0') then return queued end
  local new = add_step(args.id, job.cost)
  if queued then -- the two swap parts: outputs are wanted in order, and the message in the queue stays good
    call('HSET', job_key(queued), 'index', job.issued)
    call('HSET', job_key(new), 'index', step.index)
  end
  return new
end

local id = job.taken or choose() -- it has one already if the last reply was lost
if not id then return '{"due":[]}' end
if not job.taken then
  withdraw(id)
  call('HINCRBY', job_key(id), 'attempts', 1)
  call('HSET', key, 'taken', id)
  set_status(id, 'running')
end
issue_steps(args.id)

local step = fields(job_key(id), 'attempts', 'index', 'round')
local part = { id = id, attempt = tonumber(step.attempts), step = tonumber(step.index), round = step.round }
return cjson.encode({ part = part, due = due })
