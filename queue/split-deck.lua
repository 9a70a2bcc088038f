-- Moves a deck that is stored as one sorted set, KEYS[1], into piles. KEYS[2] is the set of their names, and ARGV[1]
-- begins each pile's key. An entry there is the JSON of [campaign, number, kind, owner, project, time].
local entries = redis.call("ZRANGE", KEYS[1], 0, -1, "WITHSCORES")
for index = 1, #entries, 2 do
  local campaign, number, kind, owner, project = unpack(cjson.decode(entries[index]))
  local pile = kind .. " " .. (project == cjson.null and "" or project) .. " " .. owner
  redis.call("ZADD", ARGV[1] .. pile, entries[index + 1], campaign .. "." .. number)
  redis.call("SADD", KEYS[2], pile)
end
if #entries > 0 then redis.call("DEL", KEYS[1]) end
