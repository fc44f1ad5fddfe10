-- Store a task's result (ARGV[2]) and its blobs, if the claim still stands.

local function refuse()
  for _, blob in ipairs(args.blobs) do discard(blob) end
  return 'null'
end

local function set_progress(id, stage, fraction)
  local progress = cjson.decode(call('HGET', job_key(id), 'progress') or '{"fe_count":0,"k":null,"score":null}')
  progress.stage, progress.fraction = stage, fraction
  call('HSET', job_key(id), 'progress', cjson.encode(progress))
end

if not claim_stands() then return refuse() end
for _, blob in ipairs(args.blobs) do
  if not is_whole(blob) then
    requeue(args.id, 'handed_back')
    return refuse()
  end
end

local task = fields(job_key(args.id), 'parent', 'index', 'round')
local id = task.parent or args.id
local key = job_key(id)
local runs = call('HGET', key, 'runs')

-- A job that gets further than it ever has starts its tries afresh. Parts that it repeats do not count,
-- or one whose rounds differ on each try could fail for ever.
local function note_advance()
  local job = fields(key, 'parts_before', 'furthest')
  local position = job.parts_before + task.index + 1
  if position > tonumber(job.furthest or 0) then call('HSET', key, 'furthest', position, 'losses', 0) end
end

if task.round then
  adopt(rounds_key(id), args.blobs[1], ARGV[3])
  count('parts')
  note_advance()
  if call('EXISTS', wake_key(id)) == 0 then call('RPUSH', wake_key(id), 1) end
  drop_step(id, args.id)
  issue_steps(id)
elseif task.index == runs then -- a job has neither; a comparison's summary has its number of runs as its index
  call('HSET', key, 'result', ARGV[2])
  for index, blob in ipairs(args.blobs) do adopt(key, blob, ARGV[2 + index]) end
  set_progress(id, 'done', 1)
  conclude(id, 'succeeded')
else
  call('HSET', child_key(key, 'runs'), task.index, ARGV[2])
  set_progress(id, 'comparing', call('HLEN', child_key(key, 'runs')) / runs)
  announce('changed', id)
  drop_step(id, args.id)
  issue_steps(id)
end
return cjson.encode(due)
