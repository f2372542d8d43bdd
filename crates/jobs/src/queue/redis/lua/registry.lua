-- Entries that expire: workers' announcements and leased numbers.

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

local function put_numbers(holder, numbers, ttl_ms)
  local lease = {numbers = numbers, ttl_ms = ttl_ms, server = server_id()}
  put(NUMBERS, holder, cjson.encode(lease), ttl_ms)
end

-- Takes back the numbers that have run out. Like a job's lease, they get one more period after a
-- restart of Redis.
local function purge_numbers()
  for _, holder in ipairs(call('ZRANGE', expiry_key(NUMBERS), '-inf', now, 'BYSCORE')) do
    local lease = cjson.decode(call('HGET', NUMBERS, holder) or 'false')
    if lease and lease.server ~= server_id() then
      put_numbers(holder, lease.numbers, lease.ttl_ms)
    else
      remove(NUMBERS, holder)
    end
  end
end

local function taken_numbers()
  purge_numbers()
  local taken = {}
  for _, lease in ipairs(call('HVALS', NUMBERS)) do
    for _, number in ipairs(cjson.decode(lease).numbers) do taken[number] = true end
  end
  return taken
end

function steps.lease_numbers(holder, wanted, ttl_ms)
  -- A resent call gives up what its first sending took.
  remove(NUMBERS, holder)
  local taken, numbers, candidate = taken_numbers(), {}, 0
  while #numbers < tonumber(wanted) do
    if not taken[candidate] then table.insert(numbers, candidate) end
    candidate = candidate + 1
  end
  put_numbers(holder, numbers, ttl_ms)
  return numbers
end

function steps.renew_numbers(holder, ttl_ms, ...)
  local taken = call('HEXISTS', NUMBERS, holder) == 1 and {} or taken_numbers()
  local numbers = {}
  for index, number in ipairs({...}) do
    numbers[index] = tonumber(number)
    if taken[numbers[index]] then return 0 end
  end
  put_numbers(holder, numbers, ttl_ms)
  return 1
end

function steps.release_numbers(holder)
  remove(NUMBERS, holder)
  purge_numbers()
end
