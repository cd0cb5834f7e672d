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

      def rubygems_pending? = Object.autoload?(:Gem)
      def load_rubygems = rubygems_pending? && require("rubygems")

      # The parts of RubyGems and Bundler count on the whole being there.
      def prepare_for(feature)
        load_rubygems if feature.to_s.start_with?("rubygems/", "bundler")
      end

      # Once Ruby is printing an uncaught error, any exception is fatal, even a rescued one.
      def load_hints_for(error)
        load_hints if HINTED_ERRORS.any? { |type| error.is_a?(type) }
      end

      def load_hints
        return if @hinting

        @hinting = true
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
            Libraries.prepare_for(feature)
            begin
              loaded = __sandwall_require(feature)
              Refusals.guard_extension(feature) if loaded
              return loaded
            rescue LoadError => e
              Kernel.raise unless e.path == feature.to_s && Libraries.rubygems_pending?
            end
            Libraries.load_rubygems
            require(feature)
          rescue Exception => e
            Backtrace.raise_clean(e)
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
