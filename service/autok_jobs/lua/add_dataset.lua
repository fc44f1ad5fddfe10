-- Keep an uploaded table.

local key = dataset_key(args.dataset)
if call('EXISTS', key) == 1 then return '{}' end -- the first reply was lost

local refused = refusal(#ARGV[2] + #args.preview) or not is_whole(args.table) and 'incomplete'
if refused then
  discard(args.table)
else
  create_dataset(ARGV[2])
  call('HSET', key, 'preview', args.preview)
  keep_dataset(args.dataset)
end
return cjson.encode({ refusal = refused or nil })
