# frozen_string_literal: true

module Sandwall
  # What plain Ruby loads at every start, loaded here when a script first needs it. That is three
  # quarters of Ruby's start-up time.
  module Libraries
    # Where "Did you mean?" and the highlighted source line hook in.
    HINTED = RUBY_VERSION < "3.2" ? :to_s : :detailed_message
    HINTED_ERRORS = [NameError, KeyError, LoadError, NoMatchingPatternKeyError,
                     *([TypeError, ArgumentError] if HINTED == :detailed_message)].freeze

    class << self
      def install
        { Gem: "rubygems", RbConfig: "rbconfig", Monitor: "monitor", MonitorMixin: "monitor",
          DidYouMean: "did_you_mean" }.each { |name, feature| Object.autoload(name, feature) }
        wrap_require
        HINTED_ERRORS.each { |type| load_hints_on_demand(type) }
      end

      # False if RubyGems was there already, and so has had its chance to find the feature.
      def load_rubygems = Object.autoload?(:Gem) && require("rubygems")

      def load_hints
        HINTED_ERRORS.each { |type| type.remove_method(HINTED) }
        %w[error_highlight did_you_mean].each { |feature| require feature }
      rescue StandardError, LoadError
        # The error that is being described matters more than its hints.
      end

      private

      def wrap_require
        Kernel.module_eval do
          alias_method :__sandwall_require, :require
          def require(feature)
            loaded = __sandwall_require(feature)
            Refusals.guard_extension(feature) if loaded
            loaded
          rescue LoadError => e
            raise Backtrace.clean(e) unless e.path == feature.to_s && Libraries.load_rubygems

            begin
              require(feature)
            rescue Exception => again
              raise Backtrace.clean(again), cause: again.cause.equal?(e) ? e.cause : again.cause
            end
          rescue Exception => e
            raise Backtrace.clean(e)
          end

          def gem(...) = Libraries.load_rubygems && gem(...)
          module_function :require, :__sandwall_require
          private :gem
        end
      end

      def load_hints_on_demand(type)
        type.define_method(HINTED) do |**options|
          Libraries.load_hints
          type.instance_method(HINTED).bind_call(self, **options)
        end
      end
    end
  end
end
