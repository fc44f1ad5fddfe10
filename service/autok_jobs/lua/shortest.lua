-- The waiting task with the lowest estimate, if that is under `args.under` seconds.

local SETTLE_SECONDS = 0.2 -- a free worker would have taken the task by then

for _, kind in ipairs(args.steps and { 'job', 'step' } or { 'job' }) do
  for _, id in ipairs(call('ZRANGEBYSCORE', costs_key(kind), '-inf', args.under, 'LIMIT', 0, 20)) do
    local published = tonumber(call('HGET', job_key(id), 'published'))
    if published ~= UNPUBLISHED and now - published > SETTLE_SECONDS then return cjson.encode(id) end
  end
end
return 'null'
