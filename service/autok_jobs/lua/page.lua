-- One page of an owner's jobs, newest first, as { id, values of `args.fields` }.

local page = {}
local list = list_key(args.owner, args.kind, args.status)
for index, id in ipairs(call('ZREVRANGEBYSCORE', list, args.before, '-inf', 'LIMIT', 0, args.limit)) do
  page[index] = { id, call('HMGET', job_key(id), unpack(args.fields)) }
end
return cjson.encode(page)
