-- Accept a job or a comparison, with its table (ARGV[2]) if that is new, and a copy of the model
-- that it follows or scores with (ARGV[3]) if it has one. A job with a source has no table.

local key = job_key(args.id)

local function answer(refused, id)
  discard(args.table)
  discard(args.previous)
  return cjson.encode({ refusal = refused, id = id, due = due })
end

if call('EXISTS', key) == 1 then return answer(nil, args.id) end -- the first reply was lost

local first, reused = first_request()
if first then return answer(reused, first) end

local refused = refusal(args.reserve + #ARGV[2] + #ARGV[3], true)
if refused then return answer(refused) end
if args.previous and not is_whole(args.previous) then return answer('incomplete') end

if args.table then
  if not is_whole(args.table) then return answer('incomplete') end
  create_dataset(ARGV[2])
elseif args.dataset then
  local dataset = fields(dataset_key(args.dataset), 'owner', 'expires')
  if dataset.owner ~= args.owner then return answer('no_dataset') end
  if dataset.expires then keep_dataset(args.dataset) end
end
if args.dataset then
  call('HINCRBY', dataset_key(args.dataset), 'users', 1)
  call('HSET', key, 'dataset', args.dataset)
end

call('HSET', key, 'version', args.version, 'kind', args.kind, 'owner', args.owner, 'spec', args.spec,
  'attempts', 0, 'created', now, 'cost', args.cost, 'reserve', args.reserve,
  'retention', args.retention, 'request_id', args.request_id)
call('ZADD', list_key(args.owner, args.kind), now, args.id)
count('reserved', args.reserve)
count('submitted:' .. args.kind)
if args.webhook_url then
  call('HSET', key, 'webhook_url', args.webhook_url, 'webhook', '{"status":"pending","attempts":0}')
end
if args.name then call('HSET', key, 'name', args.name) end
if args.scored_with then call('HSET', key, 'scored_with', args.scored_with) end
if args.previous then adopt(key, args.previous, ARGV[3]) end
remember_request(key)

if args.runs then
  call('HSET', key, 'runs', args.runs, 'issued', 0)
  call('SADD', ISSUING, args.id)
  set_status(args.id, 'queued')
  issue_steps(args.id)
else
  enqueue(args.id, TASKS)
end
return answer(nil, args.id)
