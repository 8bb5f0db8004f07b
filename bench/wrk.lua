-- Sends requests picked at random from a file, in which a NUL ends each one.
local requests = {}

function init(arguments)
  local file = assert(io.open(arguments[1], "rb"))
  for text in file:read("*a"):gmatch("([^%z]+)%z") do
    requests[#requests + 1] = text
  end
  math.randomseed(os.time())
end

function request()
  return requests[math.random(#requests)]
end

function done(summary)
  local successes = summary.requests - summary.errors.status
  print(successes / (summary.duration / 1e6))
end
