-- Cancel a job unless it has ended, and with `args.delete` remove it. Answers with its status.

local job = fields(job_key(args.id), 'kind', 'owner', 'status', 'finished')
if job.kind ~= args.kind or job.owner ~= args.owner then return 'null' end
if not job.finished then conclude(args.id, 'canceled') end
if args.delete then remove(args.id) end
return cjson.encode(job.finished and job.status or 'canceled')
