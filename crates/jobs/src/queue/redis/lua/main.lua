-- Runs the step that ARGV names, after the format that the caller knows.

local format = call('GET', FORMAT)
if not format then
  call('SET', FORMAT, ARGV[1])
elseif format ~= ARGV[1] then
  return redis.error_reply('BEMFORMAT ' .. format)
end
return steps[ARGV[2]](unpack(ARGV, 3))
