-- Records, blobs, datasets, and the room that is left for them.

-- The share of Redis's memory that uploads may fill. The rest covers Redis's buffers,
-- and results that outgrow what was reserved for them.
local USABLE_SHARE = 0.8

-- Bytes used or promised, the most that may be, and the refusal past that. Without maxmemory, Redis gets
-- half its machine, since rewriting its log can briefly double what it holds.
local function storage()
  local info = call('INFO', 'memory')
  local function number(name) return tonumber(string.match(info, '\n' .. name .. ':(%d+)')) or 0 end
  local ceiling = number('maxmemory')
  if ceiling == 0 then ceiling = number('total_system_memory') / 2 end
  if ceiling == 0 then ceiling = math.huge end
  local used = number('used_memory') - number('mem_not_counted_for_evict')
  local most = math.min(ceiling * USABLE_SHARE, args.max_storage or 2 ^ 53)
  local reserved = call('HGET', TOTALS, 'reserved') or 0
  -- Whatever is added goes to the log, and the disk must then still have room for a rewritten log.
  local most_on_disk = args.disk_room and math.max(0, (args.disk_room + used) / 2) or math.huge
  return used + reserved, math.min(most, most_on_disk), most_on_disk < most and 'disk_full' or 'storage_full'
end

local function refusal(bytes, queues)
  if queues and call('ZCARD', QUEUED) >= args.max_queued then return 'queue_full' end
  local used, most, full = storage()
  if used + bytes > most then return full end
end

local function is_whole(blob) return blob.chunks == 0 or call('LLEN', blob.key) == blob.chunks end

local function discard(blob)
  if blob and blob.chunks > 0 then call('UNLINK', blob.key) end
end

local function adopt(record, blob, last_chunk)
  call('HSET', record, blob.name, last_chunk)
  if blob.chunks > 0 then
    call('HSET', record, blob.name .. '_chunks', blob.chunks)
    call('RENAME', blob.key, child_key(record, blob.name))
    call('PERSIST', child_key(record, blob.name))
  end
end

local function drop_blob(record, name)
  call('UNLINK', child_key(record, name))
  call('HDEL', record, name, name .. '_chunks')
end

-- Remove a job's or a version's record, with its blobs and its Idempotency-Key.
local function drop_record(record)
  for _, name in ipairs(call('HKEYS', record)) do
    local blob = string.match(name, '^(.+)_chunks$')
    if blob then drop_blob(record, blob) end
  end
  local idempotency = call('HGET', record, 'idempotency')
  if idempotency then call('DEL', idempotency) end
  call('UNLINK', record)
end

local function idempotency_key() return 'autok:idempotency:' .. args.owner .. ':' .. args.key end

-- The id that this request's Idempotency-Key has already made, and a refusal if that was another request.
local function first_request()
  local first = args.key and call('GET', idempotency_key())
  if not first then return end
  local id, fingerprint = string.match(first, '(%S+) (%S+)')
  return id, fingerprint ~= args.fingerprint and 'key_reused' or nil
end

local function remember_request(record)
  if not args.key then return end
  call('SET', idempotency_key(), args.id .. ' ' .. args.fingerprint)
  call('HSET', record, 'idempotency', idempotency_key())
end

local function create_dataset(last_chunk)
  local key = dataset_key(args.dataset)
  call('HSET', key, 'version', args.version, 'owner', args.owner, 'created', now, 'users', 0,
    'read_options', args.read_options)
  adopt(key, args.table, last_chunk)
end

-- An uploaded dataset is kept for the retention period after it was last used.
local function keep_dataset(id)
  call('HSET', dataset_key(id), 'expires', now + args.retention)
  call('ZADD', DATASET_EXPIRY, now + args.retention, id)
end

local function drop_if_unused(id)
  local key = dataset_key(id)
  local dataset = fields(key, 'users', 'expires')
  if dataset.users == '0' and not dataset.expires then call('UNLINK', key, child_key(key, 'table')) end
end

-- From now on the dataset lives only as long as the jobs that use it.
local function stop_keeping_dataset(id)
  call('ZREM', DATASET_EXPIRY, id)
  call('HDEL', dataset_key(id), 'expires')
  drop_if_unused(id)
end
