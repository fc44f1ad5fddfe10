-- One page of an owner's models, the last published first, as { when, the newest version's `args.fields` }.

local list = list_key(args.owner, 'model')
local found = call('ZREVRANGEBYSCORE', list, args.before, '-inf', 'WITHSCORES', 'LIMIT', 0, args.limit)
local page = {}
for index = 1, #found, 2 do
  local id = call('HGET', model_key(args.owner, found[index]), 'newest')
  page[#page + 1] = { found[index + 1], call('HMGET', version_key(id), unpack(args.fields)) }
end
return cjson.encode(page)
