-- Returns the driver for one library. See LuaLibraryTarget.
local drivers = {}

local function same(a, b, tolerance)
  if type(a) == 'number' and type(b) == 'number' then
    return a == b or (a ~= a and b ~= b) or math.abs(a - b) <= math.abs(a) * tolerance
  elseif type(a) ~= 'table' or type(b) ~= 'table' then
    return a == b
  end
  for key, value in pairs(a) do
    if type(key) ~= 'table' and not same(value, b[key], tolerance) then return false end
  end
  for key in pairs(b) do
    if type(key) ~= 'table' and a[key] == nil then return false end
  end
  return true
end

local function depth(value)
  if type(value) ~= 'table' then return 0 end
  local deepest = 0
  for key, item in pairs(value) do deepest = math.max(deepest, depth(key), depth(item)) end
  return deepest + 1
end

-- Each part as a number if it spells one.
local function values(part, ...)
  if part then return tonumber(part) or part, values(...) end
end

function drivers.pattern(pattern, text, replacement)
  local ok, first, last = pcall(string.find, text, pattern)
  if ok and first then
    assert(first >= 1 and last >= first - 1 and last <= #text, 'a match lies outside the text')
  end
  pcall(string.match, text, pattern, tonumber(replacement))
  pcall(string.gsub, text, pattern, replacement)
  pcall(string.gsub, text, pattern, {a = 'b', [1] = false})
  pcall(function() for _ in string.gmatch(text, pattern) do end end)
  local kept, result = pcall(string.gsub, text, pattern, function() end)
  assert(not kept or result == text, 'keeping every match changes the text')
  return ok
end

function drivers.format(format, ...)
  assert(loadstring('return ' .. string.format('%q', format))() == format, '%q changes the text')
  pcall(tonumber, format, ...)
  return (pcall(string.format, format, values(...)))
end

function drivers.cjson(text)
  assert(cjson.decode(cjson.encode(text)) == text, 'a string does not survive')
  local ok, value = pcall(cjson.decode, text)
  if not ok then return false end
  local encodable, encoded = pcall(cjson.encode, value)
  assert(not encodable or same(value, cjson.decode(encoded), 1e-13)
    or encoded:find('e+308', 1, true), 'a value does not survive')
  return true
end

function drivers.cmsgpack(bytes, limit, offset)
  pcall(cmsgpack.unpack_one, bytes, tonumber(offset))
  pcall(cmsgpack.unpack_limit, bytes, tonumber(limit), tonumber(offset))
  local ok, value = pcall(cmsgpack.unpack, bytes)
  if not ok then return false end
  local packed = cmsgpack.pack(value)
  -- Deeper tables are packed as nil.
  assert(depth(value) >= 16 or same(value, cmsgpack.unpack(packed), 0), 'a value does not survive')
  return true
end

function drivers.struct(format, bytes, ...)
  pcall(struct.size, format)
  pcall(struct.pack, format, values(...))
  pcall(struct.unpack, format, bytes, values(...))
  local results = {pcall(struct.unpack, format, bytes)}
  if results[1] then
    assert(results[#results] <= #bytes + 1, 'more was read than there is')
    pcall(struct.pack, format, unpack(results, 2))
  end
  return results[1]
end

return drivers[...]
