-- Jobs' logs.

-- The lines come as one text, each with a line feed after it. `batch` is random, and tells a
-- resent call from a new one.
function steps.append_log(id, token, batch, stream, text, max_bytes, line_overhead, last_line)
  local job = held(id, token)
  if not job then return 'superseded' end
  local last_batch = call('HGET', streams_key(id), stream)
  local full = last_batch == 'full'
  if not full and last_batch ~= batch then
    local bytes = tonumber(job.log_bytes)
    for line in text:gmatch('([^\n]*)\n') do
      bytes = bytes + #line + line_overhead
      full = bytes > tonumber(max_bytes)
      call('RPUSH', log_key(id, stream), full and last_line or line)
      if full then break end
    end
    call('HSET', streams_key(id), stream, full and 'full' or batch)
    call('HSET', job_key(id), 'log_bytes', bytes)
  end
  return full and 'full' or 'stored'
end

-- Gives {lines, total}.
function steps.logs(id, stream, after, limit)
  local total = call('LLEN', log_key(id, stream))
  local first, last = tonumber(after), math.min(after + limit, total) - 1
  return {first <= last and call('LRANGE', log_key(id, stream), first, last) or {}, total}
end
