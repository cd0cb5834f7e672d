# frozen_string_literal: true

module Sandwall
  # System calls that Ruby has no method for. The host gives this architecture's numbers.
  module SystemCalls
    NUMBERS = %i[mount capget capset prctl seccomp getrusage].zip(ARGV.shift(6).map(&:to_i)).to_h
    SYSCALL = method(:syscall)

    class << self
      # A string goes by its address, so it may hold NULs, and the kernel may fill it.
      def call(name, *arguments)
        words = arguments.map { |value| value.is_a?(String) ? address(value) : value }
        Pristine.quietly { SYSCALL.call(NUMBERS[name], *words) }
      rescue SystemCallError => e
        raise e.class, name.to_s
      end

      def address(string) = [string].pack("P").unpack1("J")

      # ru_maxrss of struct rusage, in sys/resource.h.
      def peak_kibibytes
        usage = [].pack("x144")
        call(:getrusage, 0, usage)
        usage.unpack1("q", offset: 32)
      end
    end
  end
end
