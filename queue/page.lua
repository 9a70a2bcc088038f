-- One page of the deck: a merge of some piles, by place. Its cost grows with the piles and the page, not with the items.
-- KEYS are the set of all piles and the reader's marks. ARGV[1] begins each pile's key, ARGV[2] is the wanted piles as
-- JSON, each { name, from }, ARGV[3] the offset or the first item's id, and ARGV[4] the limit.
local everyPile, marks = KEYS[1], KEYS[2]
local prefix, piles, start, limit = ARGV[1], cjson.decode(ARGV[2]), ARGV[3], tonumber(ARGV[4])

local function turnUp(pile)
  local top = redis.call("ZRANGE", pile.key, pile.rank, pile.rank, "WITHSCORES")
  pile.item, pile.place = top[1], tonumber(top[2])
end

-- Of two items with one place, that of the earlier pile comes first.
local function take()
  local first
  for _, pile in ipairs(piles) do
    if pile.item and (not first or pile.place < first.place) then first = pile end
  end
  if not first then return nil end
  local item = first.item
  first.rank = first.rank + 1
  turnUp(first)
  return item
end

-- Moves every pile past what comes before an item, and returns how many that is.
local function skipTo(item)
  for at, holder in ipairs(piles) do
    local place = redis.call("ZSCORE", holder.key, item)
    if place and tonumber(place) >= tonumber(holder.from) then
      local skipped = 0
      for index, pile in ipairs(piles) do
        local before = index == at and redis.call("ZRANK", pile.key, item) - pile.rank
          or redis.call("ZCOUNT", pile.key, pile.from, index < at and place or "(" .. place)
        pile.rank, skipped = pile.rank + before, skipped + before
      end
      return skipped
    end
  end
  return 0
end

-- Counts the marks in the wanted piles, and drops those whose items have left the deck.
local function countRead()
  if redis.call("EXISTS", marks) == 0 then return 0 end
  local from, present, read = {}, {}, 0
  for _, pile in ipairs(piles) do from[pile.name] = tonumber(pile.from) end
  for _, name in ipairs(redis.call("SMEMBERS", everyPile)) do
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
for index, pile in ipairs(piles) do
  pile.key = prefix .. pile.name
  local whole = redis.call("ZCARD", pile.key)
  if whole == 0 then redis.call("SREM", everyPile, pile.name) end
  sizes[index] = pile.from == "0" and whole or redis.call("ZCOUNT", pile.key, pile.from, "+inf")
  pile.rank, total = whole - sizes[index], total + sizes[index]
end

local isPlace = string.match(start, "^%d+$")
local offset = isPlace and math.max(0, math.min(tonumber(start), total - 1)) or skipTo(start)
for _, pile in ipairs(piles) do turnUp(pile) end
for _ = 1, isPlace and offset or 0 do take() end

local items = {}
for index = 1, math.min(limit, total - offset) do
  local item = take()
  items[index] = { item, redis.call("SISMEMBER", marks, item) }
end
return { items, offset, sizes, total - countRead() }
