# frozen_string_literal: true

module Sandwall
  # The guest's life up to the script's first line.
  module Boot
    NETWORKED = ARGV.shift == "networked"
    GUARDED = ARGV.shift == "guarded"

    class << self
      def await_script
        request = seal
        Host.say("started")
        program = Script.compile(request)
        watch(request) if GUARDED
        program
      rescue SignalException => e
        Script.die_by_signal(e)
      end

      private

      def seal
        Seal.prepare
        guard if GUARDED
        Request.new(Host.await_request).tap { |request| Seal.close(request) }
      rescue StandardError => e
        $stderr.puts(e.message)
        exit!(1)
      end

      def guard
        Libraries.install
        Refusals.install(NETWORKED)
        Wrappers.count_threads
        Disguise.install
        Wrappers.end_on_exhausted_memory
      end

      def watch(request)
        # The first handler to be registered is the last to run.
        at_exit do
          error = $!
          Watchdog.finish
          Script.conclude(error)
        rescue Pristine::FAILURE
          # The script has redefined or removed something that the prelude uses.
        end
        Watchdog.start(request)
      end
    end
  end
end

Object.private_constant :Sandwall

# Ruby offers each program that it compiles to this hook. Swapping the script in for the empty main
# program leaves no frame of ours beneath it.
RubyVM::InstructionSequence.define_singleton_method(:translate) do |_empty_program|
  singleton_class.remove_method(:translate)
  Sandwall::Boot.await_script
end
