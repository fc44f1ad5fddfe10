-- Record how an attempt at a delivery went, and when the next is due. Its job may be gone by now.

local key = webhook_key(args.id)
local delivery = fields(key, 'attempt', 'finished')
-- A success counts even if its lease has passed to another process.
if not delivery.attempt or args.error and tonumber(delivery.attempt) ~= args.attempt then return 'null' end

local shown = { attempts = tonumber(delivery.attempt), error = args.error }
if args.error and now - delivery.finished < args.retry_for then
  shown.status, shown.next_attempt = 'pending', now + args.pause
  call('HDEL', key, 'leased')
  call('ZADD', WEBHOOKS, shown.next_attempt, args.id)
else
  shown.status = args.error and 'failed' or 'delivered'
  call('DEL', key)
  call('ZREM', WEBHOOKS, args.id)
  count('webhooks:' .. shown.status)
end
if call('EXISTS', job_key(args.id)) == 1 then call('HSET', job_key(args.id), 'webhook', cjson.encode(shown)) end
return 'null'
