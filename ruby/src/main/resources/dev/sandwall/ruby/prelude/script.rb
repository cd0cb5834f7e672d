# frozen_string_literal: true

module Sandwall
  # Makes the script Ruby's main program, and names the way it ended.
  module Script
    # Where a stack or a regular expression finds no memory, Ruby raises no NoMemoryError.
    STARVED = [FiberError, ThreadError, RegexpError, Errno::ENOMEM].freeze
    NO_MEMORY = /allocate memory|\Acan't create Thread/

    class << self
      def compile(request)
        $PROGRAM_NAME = request.script_name
        Backtrace.script_files = request.files.map(&:first)
        ARGV.replace(request.arguments)
        # Output must be with the host by the time of a kill.
        $stdout.sync = true
        $VERBOSE = true if request.source.match?(/\A#!.*ruby.* -w/n)
        program = RubyVM::InstructionSequence.compile_file(request.script_name)
        define_data(request)
        program
      rescue SyntaxError, ArgumentError, EncodingError => e
        reject(e)
      end

      def conclude(error)
        return Host.conclude(:exit) unless error

        Watchdog.stop(:memory_limit) if exhausted_memory?(error)
        return Host.conclude(:exit) if error.is_a?(SystemExit)
        return Host.conclude(:refused, error.message) if Refusals.refusal?(error)

        Host.conclude(:error, Pristine.quietly { summary(error) })
        Libraries.load_hints_for(error)
        die_by_signal(error) if error.is_a?(SignalException)
      end

      # Ruby would raise the signal again, which the first process of a pid namespace ignores.
      def die_by_signal(error)
        silent = error.instance_of?(SignalException)
        $stderr.write(error.full_message(highlight: false)) unless silent
        Pristine::EXIT.call(128 + error.signo)
      end

      private

      def reject(error)
        report = describe_rejection(error)
        $stderr.puts(report)
        Host.conclude(:syntax_error, (error.is_a?(SyntaxError) ? error.message : report).b[/.*/n])
        exit!(1)
      end

      # In the words that Ruby has for a main program.
      def describe_rejection(error)
        if RUBY_VERSION < "3.4" && !error.is_a?(SyntaxError)
          return "#{error.backtrace[0].partition(':in ').first}: #{error.message} (#{error.class})"
        end
        return error.message if RUBY_VERSION < "3.2"

        error.set_backtrace([$PROGRAM_NAME])
        error.full_message(highlight: false)
      end

      # A line that reads __END__ may be inside a heredoc. The real one has a whole program above.
      def define_data(request)
        request.source.scan(/^__END__\r?(?:\n|\z)/n) do
          marker = Regexp.last_match
          next unless program?(marker.pre_match)

          data = File.new(request.script_name)
          data.seek(marker.end(0))
          data.lineno = marker.pre_match.count("\n") + 1 if RUBY_VERSION < "3.4"
          return Object.const_set(:DATA, data)
        end
      end

      def program?(source)
        Pristine.quietly { RubyVM::InstructionSequence.compile(source.force_encoding("UTF-8")) }
      rescue SyntaxError
        false
      end

      def exhausted_memory?(error)
        Watchdog.out_of_memory?(error) || Watchdog.out_of_memory?(error.cause) ||
          (STARVED.include?(error.class) && error.message.b.match?(NO_MEMORY))
      end

      def summary(error)
        at = Backtrace.script_location(error.backtrace_locations)
        place = at ? "#{at.path}:#{at.lineno}: " : ""
        place.b << error.message.b[/.*/n] << " (#{error.class})".b
      rescue StandardError
        ""
      end
    end
  end
end
