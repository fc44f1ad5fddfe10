-- The waiting task to backfill (start out of turn), if any: the shortest under `args.under` seconds, or else,
-- with `args.interrupted`, one that had been running when its worker went.

local SETTLE_SECONDS = 0.2 -- a free worker would have taken the task by then
local LOOK_AT = 20 -- bounds the script's time, however long the queue is

local function first_settled(key, most, is_wanted)
  for _, id in ipairs(call('ZRANGEBYSCORE', key, '-inf', most, 'LIMIT', 0, LOOK_AT)) do
    local task = fields(job_key(id), 'kind', 'published', 'stepped_aside', 'round')
    local published = tonumber(task.published)
    if published ~= UNPUBLISHED and now - published > SETTLE_SECONDS and is_wanted(task) then return id end
  end
end

-- The parts of a round are left to their coordinator, which takes those that wait.
local function fits(task) return task.kind == 'job' or (args.steps and not task.round) end
local function resumes(task) return fits(task) and not task.stepped_aside end

local id = first_settled(costs_key('job'), args.under, fits)
  or first_settled(costs_key('step'), args.under, fits)
  or args.interrupted and first_settled(waiting_key(URGENT), now, resumes)
return id and cjson.encode(id) or 'null'
