-- Extend a lease and record progress. Answers with the tasks on this host, or 0 if the claim is gone.

if not claim_stands() then return '0' end
local task = fields(job_key(args.id), 'kind', 'host')
call('ZADD', LEASES, now + args.lease, args.id)
if args.progress and task.kind == 'job' then
  call('HSET', job_key(args.id), 'progress', args.progress)
  announce('changed', args.id)
end
return cjson.encode(call('SCARD', host_key(task.host)))
