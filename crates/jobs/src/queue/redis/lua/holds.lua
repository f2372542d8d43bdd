-- Memos, and who needs which blobs. A holder is the key of a job or of a memo. sqlite/holds.rs is
-- the twin of this file.

-- How many holders that have run out one step lets go of, so that no step takes long.
local LAPSES_AT_ONCE = 200

local function release(holder)
  for _, blob in ipairs(call('SMEMBERS', holds_key(holder))) do
    if tally(HELD, blob, -1) == 0 then call('ZADD', GARBAGE, 0, blob) end
  end
  call('UNLINK', holds_key(holder))
  call('ZREM', INTENDED, holder)
end

-- The blobs come as one text, since there may be more than Lua can unpack.
local function each(blobs) return blobs:gmatch('%x+') end

local function hold(holder, blobs)
  for blob in each(blobs) do
    if (tonumber(call('ZSCORE', GARBAGE, blob)) or 0) > now then return 'deleting' end
  end
  for blob in each(blobs) do
    if call('SADD', holds_key(holder), blob) == 1 then tally(HELD, blob, 1) end
    call('ZREM', GARBAGE, blob)
  end
  return 'held'
end

function steps.hold_for_job(id, time_to_submit_ms, blobs)
  local holder = job_key(id)
  if call('EXISTS', holder) == 0 then call('ZADD', INTENDED, now + time_to_submit_ms, holder) end
  return hold(holder, blobs)
end

function steps.hold_for_attempt(id, token, blobs)
  return held(id, token) and hold(job_key(id), blobs) or 'nobody'
end

function steps.hold_for_memo(tenant, key, blobs)
  local memo = memo_key(tenant, key)
  return call('EXISTS', memo) == 1 and hold(memo, blobs) or 'nobody'
end

local function drop_memo(memo)
  release(memo)
  call('UNLINK', memo)
  call('ZREM', MEMOS, memo)
end

function steps.memo_put(tenant, key, value, ttl_ms, max_memos)
  local memo = memo_key(tenant, key)
  release(memo)
  call('SET', memo, value, 'PX', ttl_ms)
  call('ZADD', MEMOS, now + ttl_ms, memo)
  for _, oldest in ipairs(call('ZRANGE', MEMOS, 0, -1 - max_memos)) do drop_memo(oldest) end
end

function steps.memo_get(tenant, key) return call('GET', memo_key(tenant, key)) end

function steps.memo_remove(tenant, key, value)
  local memo = memo_key(tenant, key)
  if call('GET', memo) == value then drop_memo(memo) end
end

function steps.discard_unheld(blobs)
  for blob in each(blobs) do
    if call('HEXISTS', HELD, blob) == 0 then call('ZADD', GARBAGE, 'NX', 0, blob) end
  end
end

local function run_out(key, limit)
  return call('ZRANGE', key, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit)
end

-- Gives {blobs, the end of their sentence}.
function steps.condemn(limit, period_ms)
  for _, memo in ipairs(run_out(MEMOS, LAPSES_AT_ONCE)) do drop_memo(memo) end
  for _, holder in ipairs(run_out(INTENDED, LAPSES_AT_ONCE)) do release(holder) end
  local blobs, ends = run_out(GARBAGE, limit), now + period_ms
  for _, blob in ipairs(blobs) do call('ZADD', GARBAGE, ends, blob) end
  return {blobs, ends}
end

function steps.deleted(ends, blobs)
  for blob in each(blobs) do
    if tonumber(call('ZSCORE', GARBAGE, blob)) == tonumber(ends) then call('ZREM', GARBAGE, blob) end
  end
end
