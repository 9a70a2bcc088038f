-- Applies one decision, or none of it. It holds no rules: see src/service/write.ts for what it is given.
-- ARGV[1] is the version that the decision was made on, ARGV[2] and ARGV[3] the delivery's outcome and how long to
-- keep it, ARGV[4] a JSON list of commands, each as { type, name, key, arguments... }, and ARGV[5] the ledger's
-- version if the decision depended on it.
local log, delivery, ledger = KEYS[1], KEYS[2], KEYS[3]

local first = redis.call("GET", delivery)
if first then return { "repeated", first } end
if redis.call("LLEN", log) ~= tonumber(ARGV[1]) then return { "conflict" } end
if ARGV[5] ~= "" and (redis.call("GET", ledger) or "0") ~= ARGV[5] then return { "conflict" } end

-- Redis does not roll back, so whatever could fail half way is checked before the first write.
local commands = cjson.decode(ARGV[4])
for _, command in ipairs(commands) do
  local wanted, key = command[1], command[3]
  local found = wanted == "any" and "none" or redis.call("TYPE", key).ok
  if found ~= "none" and found ~= wanted then
    return redis.error_reply("WRONGTYPE " .. key .. " holds a " .. found .. ". Something else writes under Kapso's prefix.")
  end
end

redis.call("SET", delivery, ARGV[2], "PX", ARGV[3])
for _, command in ipairs(commands) do
  redis.call(unpack(command, 2))
end
return { "written" }
