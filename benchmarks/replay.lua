-- For wrk: POSTs the lines of a file in turn, then prints the figures as JSON.
-- Its arguments are the file, and how many lines to skip at first.
-- In a line, each @NEW@ becomes a word that was never sent before.
local bodies, requests, sent, start = {}, {}, 0, os.time()
local headers = {["Content-Type"] = "application/json"}

function init(args)
  sent = tonumber(args[2])
  for body in io.lines(args[1]) do
    bodies[#bodies + 1] = body
    requests[#bodies] = not body:find("@NEW@") and wrk.format("POST", nil, headers, body)
  end
end

local words = 0
local function new_word()
  words = words + 1
  return string.format("w%xx%x", start, words)
end

function request()
  sent = sent % #bodies + 1
  return requests[sent] or wrk.format("POST", nil, headers, (bodies[sent]:gsub("@NEW@", new_word)))
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests": %d, "rate": %f, "failed": %d, "median_ms": %f, "p99_ms": %f}',
    summary.requests, summary.requests / summary.duration * 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
