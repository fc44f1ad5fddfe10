-- Make a round (ARGV[2]) the one whose parts are issued, if its job's claim still stands.
-- A round that an earlier try opened goes on as it is, and so do its steps.

local key = job_key(args.id)
local former = call('HGET', key, 'open_round')
if not claim_stands() or former == args.blob.name then
  discard(args.blob)
  return '{}'
end
if not is_whole(args.blob) then return '{"refusal":"incomplete"}' end

drop_steps(args.id)
if former then drop_blob(rounds_key(args.id), former) end
adopt(rounds_key(args.id), args.blob, ARGV[2])
call('HSET', key, 'open_round', args.blob.name, 'parts', args.parts, 'parts_before', args.before, 'issued', 0)
call('SADD', ISSUING, args.id)
return '{}'
