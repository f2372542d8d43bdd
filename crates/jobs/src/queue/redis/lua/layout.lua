-- Format 1 of the keys. The files of this folder are joined, in the order given in scripts.rs, into
-- one script, which runs one of `steps`. Redis does not roll a script back, so each step makes its
-- checks before it writes. Times are Unix milliseconds on Redis's clock.

local call = redis.call
local steps = {}

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local FORMAT = 'bem:format'         -- string: the version of this layout
local SEQUENCE = 'bem:sequence'     -- counter that orders submissions and turns
local UNFINISHED = 'bem:unfinished' -- set of ids
local FINISHED = 'bem:finished'     -- set of ids, children left out
local TIMERS = 'bem:timers'         -- sorted set: id by the end of its lease, backoff or time to wait
local CLAIMS = 'bem:claims'         -- hash: lease token to id, for running jobs
local TALLIES = 'bem:tallies'       -- hash: counts by tenant, named by the three functions below
local DEPTHS = 'bem:depths'         -- hash: counts named by depth_field
local WORKERS = 'bem:workers'       -- expiring hash: name to details
local NUMBERS = 'bem:numbers'       -- expiring hash: holder to its lease, as JSON
local MEMOS = 'bem:memos'           -- sorted set: a memo's key by its end
local INTENDED = 'bem:intended'     -- sorted set: key of a job not yet submitted, by the end of its holds
local HELD = 'bem:held'             -- hash: blob to the number of its holders
local GARBAGE = 'bem:garbage'       -- sorted set: unheld blob by the end of its sentence, or 0

local function backlog_field(tenant) return 'waiting:' .. tenant end
local function ready_field(lane, tenant) return 'ready:' .. lane .. ':' .. tenant end
local function running_field(lane, tenant) return 'running:' .. lane .. ':' .. tenant end
local function depth_field(job) return job.state .. ':' .. job.lane .. ':' .. job.requires end

-- Joins two texts of users so that no other pair gives the same result.
local function pair(first, second) return #first .. ':' .. first .. ':' .. second end

local function job_key(id) return 'bem:job:' .. id end         -- hash
local function payload_key(id) return 'bem:payload:' .. id end -- string
local function streams_key(id) return 'bem:streams:' .. id end -- hash: stream to last batch or 'full'
local function log_key(id, stream) return 'bem:log:' .. id .. ':' .. stream end -- list
local function checkpoint_key(id) return 'bem:checkpoint:' .. id end -- string
local function children_key(id) return 'bem:children:' .. id end -- sorted set: ids by submission
local function going_key(id) return 'bem:going:' .. id end     -- the same, of unfinished children
local function memo_key(tenant, key) return 'bem:memo:' .. pair(tenant, key) end -- string
local function expiry_key(hash) return hash .. ':expiry' end   -- sorted set: field by its end

-- Set: the blobs that a job or a memo holds, given its key.
local function holds_key(holder) return 'bem:holds:' .. holder end

-- Sorted set: ids of the unfinished jobs of the same work, in the order of submission.
local function work_key(tenant, work) return 'bem:work:' .. pair(tenant, work) end

-- Sorted set: the tenants that have a ready job, in the order of their turns.
local function turns_key(lane) return 'bem:turns:' .. lane end

-- Sorted set: ids of ready jobs by rank, which is the order of submission with the background last.
local function ready_key(lane, tenant, requires)
  return 'bem:ready:' .. lane .. ':' .. pair(tenant, requires)
end

-- A topic is a job's id or a lane's name. A Redis user has no channels unless it is given some, and
-- that must not stop a step half-way: waiters also look for themselves.
local function signal(topic) redis.pcall('PUBLISH', 'bem:signal:' .. topic, '') end

-- An optional argument is empty, or '=' and its value.
local function optional(argument) return argument ~= '' and argument:sub(2) or nil end
