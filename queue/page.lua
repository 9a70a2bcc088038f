-- One page of the inbox: a merge of some partitions, by sort key. Its cost grows with the partitions and the page, not
-- with the items. KEYS are the set of all partitions and the reader's marks. ARGV[1] begins each partition's key,
-- ARGV[2] is the wanted partitions as JSON, each { name, from }, ARGV[3] the offset or the first item's id, and ARGV[4]
-- the limit.
local allPartitions, marks = KEYS[1], KEYS[2]
local prefix, partitions, start, limit = ARGV[1], cjson.decode(ARGV[2]), ARGV[3], tonumber(ARGV[4])

local function readHead(partition)
  local head = redis.call("ZRANGE", partition.key, partition.rank, partition.rank, "WITHSCORES")
  partition.item, partition.sortKey = head[1], tonumber(head[2])
end

-- Of two items with one sort key, that of the earlier partition comes first.
local function take()
  local first
  for _, partition in ipairs(partitions) do
    if partition.item and (not first or partition.sortKey < first.sortKey) then first = partition end
  end
  if not first then return nil end
  local item = first.item
  first.rank = first.rank + 1
  readHead(first)
  return item
end

-- Moves every partition past what comes before an item, and returns how many that is.
local function skipTo(item)
  for at, holder in ipairs(partitions) do
    local sortKey = redis.call("ZSCORE", holder.key, item)
    if sortKey and tonumber(sortKey) >= tonumber(holder.from) then
      local skipped = 0
      for index, partition in ipairs(partitions) do
        local before = index == at and redis.call("ZRANK", partition.key, item) - partition.rank
          or redis.call("ZCOUNT", partition.key, partition.from, index < at and sortKey or "(" .. sortKey)
        partition.rank, skipped = partition.rank + before, skipped + before
      end
      return skipped
    end
  end
  return 0
end

-- Counts the marks in the wanted partitions, and drops those whose items have left the inbox.
local function countRead()
  if redis.call("EXISTS", marks) == 0 then return 0 end
  local from, present, read = {}, {}, 0
  for _, partition in ipairs(partitions) do from[partition.name] = tonumber(partition.from) end
  for _, name in ipairs(redis.call("SMEMBERS", allPartitions)) do
    local marked = redis.call("ZINTER", 2, prefix .. name, marks, "WEIGHTS", 1, 0, "WITHSCORES")
    for index = 1, #marked, 2 do
      present[marked[index]] = true
      if from[name] and tonumber(marked[index + 1]) >= from[name] then read = read + 1 end
    end
  end
  for _, item in ipairs(redis.call("SMEMBERS", marks)) do
    if not present[item] then redis.call("SREM", marks, item) end
  end
  return read
end

local sizes, total = {}, 0
for index, partition in ipairs(partitions) do
  partition.key = prefix .. partition.name
  local whole = redis.call("ZCARD", partition.key)
  if whole == 0 then redis.call("SREM", allPartitions, partition.name) end
  sizes[index] = partition.from == "0" and whole or redis.call("ZCOUNT", partition.key, partition.from, "+inf")
  partition.rank, total = whole - sizes[index], total + sizes[index]
end

local isOffset = string.match(start, "^%d+$")
local offset = isOffset and math.max(0, math.min(tonumber(start), total - 1)) or skipTo(start)
for _, partition in ipairs(partitions) do readHead(partition) end
for _ = 1, isOffset and offset or 0 do take() end

local items = {}
for index = 1, math.min(limit, total - offset) do
  local item = take()
  items[index] = { item, redis.call("SISMEMBER", marks, item) }
end
return { items, offset, sizes, total - countRead() }
