-- Let go of a task that has no result, if the claim still stands.

if not claim_stands() then return 'false' end

if args.reason == 'failed' then
  conclude(args.id, 'failed', args.error)
elseif args.reason == 'lost' then
  lose(args.id, args.cause, args.error)
elseif args.reason == 'stepped_aside' then
  local task = fields(job_key(args.id), 'lane', 'published')
  call('HSET', job_key(args.id), 'cost', args.cost, 'stepped_aside', 1)
  requeue(args.id, args.reason, task.lane, task.published)
else
  requeue(args.id, args.reason)
end
return 'true'
