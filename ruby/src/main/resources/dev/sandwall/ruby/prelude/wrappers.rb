# frozen_string_literal: true

module Sandwall
  # Core methods that stay usable, with a check in front. They are aliases and plain definitions:
  # a prepended module would show in `ancestors`, and a block cannot be called from a Ractor.
  module Wrappers
    class << self
      def guard_pipes_and_signals
        wrap_open
        wrap_io
        wrap_kill
      end

      def count_threads
        Thread.class_eval do
          alias_method :__sandwall_initialize, :initialize
          def initialize(...)
            Watchdog.admit_thread
            __sandwall_initialize(...)
          rescue Exception => e
            Backtrace.raise_clean(e)
          end
        end
        Thread.singleton_class.class_eval do
          alias_method :__sandwall_start, :start
          alias_method :__sandwall_list, :list
          def start(...)
            Watchdog.admit_thread
            __sandwall_start(...)
          rescue Exception => e
            Backtrace.raise_clean(e)
          end

          def list = __sandwall_list.grep_v(Watchdog::OwnThread)
          alias_method :fork, :start
          private :__sandwall_start, :__sandwall_list
        end
      end

      # Ruby raises NoMemoryError without an event to trace, but each rescue clause asks ===.
      def end_on_exhausted_memory
        [StandardError, SystemStackError].each do |type|
          type.define_singleton_method(:===, Module.instance_method(:===))
        end
        Exception.singleton_class.class_eval do
          alias_method :__sandwall_case, :===
          def ===(other)
            Watchdog.stop(:memory_limit) if Watchdog.out_of_memory?(other)
            __sandwall_case(other)
          end
        end
      end

      private

      def wrap_open
        Kernel.module_eval do
          alias_method :__sandwall_open, :open
          def open(*arguments, **options, &)
            Refusals.refuse_pipe("open", arguments[0])
            __sandwall_open(*arguments, **options, &)
          rescue Exception => e
            Backtrace.raise_clean(e)
          end
          module_function :open, :__sandwall_open
        end
      end

      def wrap_io
        # File inherits these from IO, but never takes a path for a command.
        %i[read binread readlines foreach write binwrite].each do |name|
          File.singleton_class.alias_method(name, name)
          IO.singleton_class.class_eval { private alias_method(:"__sandwall_#{name}", name) }
        end
        define_io_wrappers
      end

      def define_io_wrappers
        IO.singleton_class.class_eval do
          def read(...) = __sandwall_guard(:read, ...)
          def binread(...) = __sandwall_guard(:binread, ...)
          def readlines(...) = __sandwall_guard(:readlines, ...)
          def foreach(...) = __sandwall_guard(:foreach, ...)
          def write(...) = __sandwall_guard(:write, ...)
          def binwrite(...) = __sandwall_guard(:binwrite, ...)

          def __sandwall_guard(name, *arguments, **options, &)
            Refusals.refuse_pipe("IO.#{name}", arguments[0])
            __send__(:"__sandwall_#{name}", *arguments, **options, &)
          rescue Exception => e
            Backtrace.raise_clean(e)
          end
          private :__sandwall_guard
        end
      end

      def wrap_kill
        Process.singleton_class.class_eval do
          private alias_method(:__sandwall_kill, :kill)
          def kill(signal, *targets)
            group = signal.to_s.start_with?("-")
            Refusals.refuse("Process.kill", Refusals::SIGNALS) if group || !targets.all?(pid)
            # The first process of a pid namespace cannot be killed from inside.
            Pristine::EXIT.call(137) if targets.any? && signal.to_s.match?(/\A(9|(SIG)?KILL)\z/)
            __sandwall_kill(signal, *targets)
          rescue Exception => e
            Backtrace.raise_clean(e)
          end
        end
      end
    end
  end
end
