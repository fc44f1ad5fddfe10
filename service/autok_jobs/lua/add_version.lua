-- Store a model (ARGV[2]) as the next version of a name, and answer with the version's id.

local key, model = version_key(args.id), model_key(args.owner, args.name)

local function answer(refused, id)
  discard(args.model)
  return cjson.encode({ refusal = refused, id = id })
end

if call('EXISTS', key) == 1 then return answer(nil, args.id) end -- the first reply was lost

local first, reused = first_request()
if first then return answer(reused, first) end

local refused = refusal(#ARGV[1] + #ARGV[2]) or not is_whole(args.model) and 'incomplete'
if refused then return answer(refused) end

local number = call('HINCRBY', model, 'issued', 1)
call('HSET', model, number, args.id, 'newest', args.id)
call('ZADD', list_key(args.owner, 'model'), now, args.name)
call('HSET', key, 'version', args.version, 'name', args.name, 'number', number, 'created', now,
  'summary', args.summary, 'cluster_names', args.cluster_names)
adopt(key, args.model, ARGV[2])
remember_request(key)
return answer(nil, args.id)
