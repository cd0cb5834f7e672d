# frozen_string_literal: true

module Sandwall
  # Core methods as they were at boot. People do redefine Integer#+ or sleep to see what happens,
  # and that must neither blind the watchdog nor set it off.
  module Pristine
    FAILURE = StandardError
    SLEEP = Kernel.method(:sleep)
    EXIT = Process.method(:exit!)
    THREADS = Thread.method(:list)
    SYSWRITE = IO.instance_method(:syswrite)
    SIZE = Array.instance_method(:size)
    PLUS, MINUS, GREATER = %i[+ - >].map { |name| Integer.instance_method(name) }

    class << self
      def plus(left, right) = PLUS.bind_call(left, right)
      def minus(left, right) = MINUS.bind_call(left, right)
      def more?(left, right) = GREATER.bind_call(left, right)
      def max(left, right) = more?(left, right) ? left : right

      # Under -w, Ruby would warn the script about things that the prelude does.
      def quietly
        verbose = $VERBOSE
        $VERBOSE = nil
        yield
      ensure
        $VERBOSE = verbose
      end
    end
  end
end
