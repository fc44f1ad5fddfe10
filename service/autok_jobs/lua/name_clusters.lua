-- Change some of a version's cluster names. An empty name removes one.

local key = version_key(args.id)
local stored = call('HGET', key, 'cluster_names')
if not stored then return cjson.encode({ refusal = 'no_model' }) end

local names = cjson.decode(stored)
for number, name in pairs(args.cluster_names) do names[number] = name ~= '' and name or nil end
local changed = cjson.encode(names)
local refused = #changed > #stored and refusal(#changed - #stored)
if not refused then call('HSET', key, 'cluster_names', changed) end
return cjson.encode({ refusal = refused or nil })
