-- Entries that expire: memos, workers' announcements and leased numbers.

function steps.memo_put(tenant, key, value, ttl_ms)
  call('SET', memo_key(tenant, key), value, 'PX', ttl_ms)
end

function steps.memo_get(tenant, key) return call('GET', memo_key(tenant, key)) end

-- Redis 7.0 cannot expire the fields of a hash, so a sorted set beside it holds their ends.
local function put(hash, field, value, ttl_ms)
  call('HSET', hash, field, value)
  call('ZADD', expiry_key(hash), now + ttl_ms, field)
end

local function remove(hash, field)
  call('HDEL', hash, field)
  call('ZREM', expiry_key(hash), field)
end

local function purge(hash)
  for _, field in ipairs(call('ZRANGE', expiry_key(hash), '-inf', now, 'BYSCORE')) do
    remove(hash, field)
  end
end

function steps.announce(name, details, ttl_ms)
  purge(WORKERS)
  put(WORKERS, name, details, ttl_ms)
end

function steps.withdraw(name)
  purge(WORKERS)
  remove(WORKERS, name)
end

function steps.workers()
  purge(WORKERS)
  return call('HGETALL', WORKERS)
end

function steps.lease_numbers(holder, wanted, ttl_ms)
  purge(NUMBERS)
  -- A resent call gives up what its first sending took.
  remove(NUMBERS, holder)
  local taken = {}
  for _, list in ipairs(call('HVALS', NUMBERS)) do
    for number in list:gmatch('%d+') do taken[tonumber(number)] = true end
  end
  local numbers, candidate = {}, 0
  while #numbers < tonumber(wanted) do
    if not taken[candidate] then table.insert(numbers, candidate) end
    candidate = candidate + 1
  end
  put(NUMBERS, holder, table.concat(numbers, ' '), ttl_ms)
  return numbers
end

function steps.renew_numbers(holder, ttl_ms)
  call('ZADD', expiry_key(NUMBERS), 'XX', now + ttl_ms, holder)
  return call('HEXISTS', NUMBERS, holder)
end

function steps.release_numbers(holder) remove(NUMBERS, holder) end
