export const WELCOME = `# Real Ruby, run on the server in a sandbox.
Planet = Struct.new(:name, :moons)

planets = { Earth: 1, Mars: 2, Neptune: 16, Uranus: 28 }
  .map { |name, moons| Planet.new(name, moons) }

planets.sort_by(&:moons).reverse_each do |planet|
  puts "#{planet.name.to_s.ljust(8)} #{"●" * planet.moons}"
end

# Now try to break it. Remove the # from this line:
# system("rm -rf /")
`;

/** @type {Record<string, {id: string, title: string, code: string}[]>} */
export const EXAMPLES = {
  "Things that work": [
    { id: "welcome", title: "Hello, planets", code: WELCOME },
    {
      id: "input",
      title: "Answer a question",
      code: `print "What is your name? "
name = gets&.chomp || "stranger"
puts "Hello, #{name}! Backwards, you are #{name.reverse.capitalize}."
`,
    },
    {
      id: "streaming",
      title: "Live output",
      code: `5.downto(1) do |seconds|
  puts "#{seconds}..."
  warn "Hold on tight" if seconds == 2
  sleep 0.4
end
puts "Lift-off!"
`,
    },
    {
      id: "mandelbrot",
      title: "Mandelbrot set",
      code: `SHADES = " .:-=+*#%@"

(-1.1).step(1.1, 0.11) do |y|
  row = (-2.0).step(0.7, 0.048).map do |x|
    c = Complex(x, y)
    z = 0
    steps = (0...27).find { (z = z * z + c).abs > 2 }
    steps ? SHADES[steps / 3] : SHADES[-1]
  end
  puts row.join
end
`,
    },
    {
      id: "library",
      title: "Library, files and threads",
      code: `require "digest/sha2"
require "json"

digests = %w[sand wall ruby].map do |word|
  Thread.new { [word, Digest::SHA256.hexdigest(word)[0, 16]] }
end

# Files last for this run only.
File.write("digests.json", JSON.pretty_generate(digests.to_h(&:value)))
puts File.read("digests.json")
`,
    },
    {
      id: "exception",
      title: "An error and its line",
      code: `def average(numbers)
  numbers.sum / numbers.size
end

puts average([3, 4, 8])
puts average([])
`,
    },
  ],
  "Dangerous classics": [
    {
      id: "wipe",
      title: "Wipe the disk",
      code: `puts "Goodbye, server"
system("rm -rf /")
`,
    },
    { id: "fork", title: "Fork bomb", code: "loop { fork }\n" },
    {
      id: "loop",
      title: "Endless loop",
      code: `# Not even rescue gets past the time limit.
begin
  loop {}
rescue Exception
  retry
end
`,
    },
    {
      id: "objects",
      title: "Objects without end",
      code: `list = []
while true do
  list.push(String.new("test"))
end
`,
    },
    {
      id: "memory",
      title: "Eat all memory",
      code: `hoard = []
loop { hoard << "x" * 10_000_000 }
`,
    },
    { id: "threads", title: "Threads without end", code: "loop { Thread.new { sleep } }\n" },
    {
      id: "flood",
      title: "Flood the output",
      code: 'loop { puts "All work and no play. " * 3 }\n',
    },
    {
      id: "network",
      title: "Open a back door",
      code: `require "socket"

door = TCPServer.new("127.0.0.1", 0)
puts "Listening on port #{door.addr[1]}"
`,
    },
    {
      id: "secrets",
      title: "Read the passwords",
      code: `p ENV.to_h
p Dir.children("/")
puts File.read("/etc/shadow")
`,
    },
  ],
};
