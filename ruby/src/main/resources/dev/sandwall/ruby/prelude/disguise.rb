# frozen_string_literal: true

module Sandwall
  # A script that looks at its own stack, or traces itself, sees only itself.
  module Disguise
    # The block, Backtrace.select and the wrapper.
    OWN_FRAMES = 3

    class << self
      def install
        wrap_trace_point
        wrap_trace_function
        Kernel.send(:module_function, Kernel.alias_method(:__sandwall_locations, :caller_locations))
        # Later versions leave out the frames of <internal:...> files themselves.
        wrap_caller if RUBY_VERSION < "4"
      end

      def traced?(path) = path != Backtrace::OURS && !Watchdog.at_work?

      private

      def wrap_trace_point
        TracePoint.singleton_class.class_eval do
          private alias_method(:__sandwall_new, :new)
          def new(*events, &handler)
            return __sandwall_new(*events) unless handler

            __sandwall_new(*events) { |event| handler.call(event) if Disguise.traced?(event.path) }
          end

          def trace(...) = new(...).tap(&:enable)
        end
      end

      def wrap_trace_function
        Kernel.module_eval do
          alias_method :__sandwall_set_trace_func, :set_trace_func
          def set_trace_func(handler)
            filter = proc { |*event| handler.call(*event) if Disguise.traced?(event[1]) }
            __sandwall_set_trace_func(handler.is_a?(Proc) ? filter : handler)
            handler
          end
          module_function :set_trace_func, :__sandwall_set_trace_func
        end
      end

      def wrap_caller
        Kernel.module_eval do
          alias_method :__sandwall_caller, :caller
          def caller(start = 1, length = nil)
            return __sandwall_caller(start, length) unless Backtrace.selection?(start, length)

            Backtrace.select(start, length) { |count| __sandwall_caller(OWN_FRAMES, count) }
          rescue ArgumentError, TypeError => e
            Backtrace.raise_clean(e)
          end

          def caller_locations(start = 1, length = nil)
            return __sandwall_locations(start, length) unless Backtrace.selection?(start, length)

            Backtrace.select(start, length) { |count| __sandwall_locations(OWN_FRAMES, count) }
          rescue ArgumentError, TypeError => e
            Backtrace.raise_clean(e)
          end
          module_function :caller, :caller_locations, :__sandwall_caller
        end
      end
    end
  end
end
