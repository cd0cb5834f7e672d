# frozen_string_literal: true

module Sandwall
  # Keeps the prelude's frames out of what a script sees.
  module Backtrace
    OURS = __FILE__.dup.freeze

    class << self
      def script_files=(names)
        paths = names.map { |name| "#{Mounts::SCRATCH}/#{name}" }
        const_set(:SCRIPT_FILES, Ractor.make_shareable(paths))
      end

      def raise_clean(error)
        frames = error.backtrace
        error.set_backtrace(clean(frames)) if !error.frozen? && frames&.any? { ours?(_1) }
        raise error
      end

      # Ruby has its own words for any other arguments of `caller`.
      def selection?(start, length)
        start.is_a?(Range) || [start, length || 0].all? { _1.is_a?(Integer) && !_1.negative? }
      end

      # What `caller` or `caller_locations` would give without us. The block gives as many of the
      # script's frames, from the innermost on, as it is asked for, or all of them for nil.
      def select(start, length)
        return clean(yield(nil))[start] if start.is_a?(Range)

        frames = yield(length && (start + length))
        frames = clean(yield(nil)) if frames.any? { |frame| ours?(frame) }
        frames[start, length || frames.size]
      end

      # The innermost frame in one of the script's own files.
      def script_location(locations)
        locations&.find { |location| SCRIPT_FILES.include?(location.absolute_path) }
      end

      private

      def ours?(frame) = (frame.is_a?(String) ? frame : frame.path)&.start_with?(OURS)

      def clean(frames)
        last = frames.rindex { |frame| ours?(frame) } or return frames
        runs = frames[..last + 1].slice_after { |frame| !ours?(frame) }
        runs.flat_map { |*ours, theirs| relocate(ours[...-1], theirs) } + frames.drop(last + 2)
      end

      # Ruby places a C method at its caller's line. So of each run of our frames the last, the
      # wrapper, goes, and the C methods above it move to the line that called the wrapper.
      # A Location cannot be moved.
      def relocate(frames, caller_frame)
        return [] if ours?(caller_frame)
        return [caller_frame] unless caller_frame.is_a?(String)

        place = caller_frame.partition(":in ").first
        labels = frames.map { |frame| frame.partition(":in ").last }.grep_v(/__sandwall_guard/)
        labels.map { |label| "#{place}:in #{label}" } << caller_frame
      end
    end
  end
end
