-- Renew the leases of the deliveries in `args.held`, and lease up to `args.most` that are due.
-- A delivery's `attempt` is its fencing token.

for _, held in ipairs(args.held) do
  local delivery = fields(webhook_key(held[1]), 'attempt', 'leased')
  if delivery.leased and tonumber(delivery.attempt) == held[2] then
    call('ZADD', WEBHOOKS, now + args.lease, held[1])
  end
end

local leased = {}
for index, id in ipairs(call('ZRANGEBYSCORE', WEBHOOKS, '-inf', now, 'LIMIT', 0, args.most)) do
  local delivery = fields(webhook_key(id), 'url', 'kind', 'status', 'finished')
  call('ZADD', WEBHOOKS, now + args.lease, id)
  call('HSET', webhook_key(id), 'leased', 1)
  delivery.id, delivery.attempt = id, call('HINCRBY', webhook_key(id), 'attempt', 1)
  leased[index] = delivery
end
return cjson.encode(leased)
