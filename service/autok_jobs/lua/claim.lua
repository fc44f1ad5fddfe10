-- Turn a queued task into a running one. Its `attempts`, which never falls, is the fencing token.

local key = job_key(args.id)
local task = fields(key, 'version', 'status', 'kind', 'parent', 'index', 'cost', 'lane', 'round')
if task.status ~= 'queued' or tonumber(task.version) > args.version then return 'null' end

withdraw(args.id)
local attempt = call('HINCRBY', key, 'attempts', 1)
call('HSET', key, 'host', args.host)
call('SADD', host_key(args.host), args.id)
call('ZADD', LEASES, now + args.lease, args.id)
set_status(args.id, 'running')

local job_id = task.parent or args.id
local job = fields(job_key(job_id), 'spec', 'dataset', 'request_id', 'runs', 'created', 'started', 'scored_with')
if not job.started then
  call('HSET', job_key(job_id), 'started', now, 'attempts', 1)
  observe('wait', now - job.created)
  if task.parent then set_status(job_id, 'running') end
end

return cjson.encode({
  id = args.id, attempt = attempt, kind = task.kind, job_id = job_id, request_id = job.request_id,
  spec = job.spec, dataset_id = job.dataset or nil, cost = tonumber(task.cost), interrupted = task.lane == URGENT,
  tasks_on_host = call('SCARD', host_key(args.host)), step = tonumber(task.index), runs = tonumber(job.runs),
  round = task.round or nil, scores = job.scored_with ~= false,
})
