-- Remove the version `args.number` of a model, or every version. Answers whether there was any.

local model = model_key(args.owner, args.name)
local found, newest = false, 0
for _, field in ipairs(call('HKEYS', model)) do
  local number = tonumber(field)
  if number and (args.number or number) == number then
    drop_record(version_key(call('HGET', model, field)))
    call('HDEL', model, field)
    found = true
  elseif number then
    newest = math.max(newest, number)
  end
end

if newest > 0 then
  call('HSET', model, 'newest', call('HGET', model, newest))
else
  call('DEL', model)
  call('ZREM', list_key(args.owner, 'model'), args.name)
end
return cjson.encode(found)
