# frozen_string_literal: true

# Runs once on the host. Compiles the prelude, which arrives on stdin, and says what a jail must
# hold for this Ruby to work: one "key value" line for each fact, an empty line, then the bytecode.
require "rbconfig"

config = RbConfig::CONFIG
puts "engine #{RUBY_ENGINE}", "version #{RUBY_VERSION}"
exit unless RUBY_ENGINE == "ruby" && (RUBY_VERSION.split(".").map(&:to_i) <=> [3, 1]).positive?

puts "executable #{File.readlink('/proc/self/exe')}"
config.values_at("rubylibprefix", "rubyarchprefix", "rubylibdir", "rubyarchdir", "vendorlibdir")
      .compact.each { |folder| puts "folder #{folder}" }

# Asked to trace, the dynamic loader lists the shared libraries of Ruby and of its extensions.
extensions = Dir.glob("#{config['rubyarchdir']}/*.so") +
             Dir.glob("#{config['rubylibprefix']}/gems/*/extensions/*/*/*/*.so")
tracing = { "LD_TRACE_LOADED_OBJECTS" => "1", "LD_PRELOAD" => extensions.join(":") }
loader = IO.popen([tracing, File.readlink("/proc/self/exe"), "--version", { err: File::NULL }])
bytecode = RubyVM::InstructionSequence.compile($stdin.read, ARGV[0], ARGV[0]).to_binary
loader.read.scan(%r{(/.*) \(0x\h+\)$}) { |(library)| puts "library #{library}" }
loader.close

puts
$stdout.binmode.write(bytecode)
