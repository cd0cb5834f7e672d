# frozen_string_literal: true

module Sandwall
  # Keeps the prelude's frames out of what a script sees.
  module Backtrace
    OURS = __FILE__

    class << self
      def script_files=(names)
        paths = names.map { |name| "#{Mounts::SCRATCH}/#{name}" }
        const_set(:SCRIPT_FILES, Ractor.make_shareable(paths))
      end

      # Ruby places a C method at its caller's line. So of each run of our frames the last, the
      # wrapper, goes, and the C methods above it move to the line that called the wrapper.
      def raise_clean(error)
        frames = error.backtrace
        if !error.frozen? && frames&.any? { |frame| frame.start_with?(OURS) }
          runs = frames.slice_after { |frame| !frame.start_with?(OURS) }
          error.set_backtrace(runs.flat_map { |*ours, theirs| relocate(ours[...-1], theirs) })
        end
        raise error
      end

      # The innermost frame in one of the script's own files.
      def script_location(locations)
        locations&.find { |location| SCRIPT_FILES.include?(location.absolute_path) }
      end

      private

      def relocate(frames, caller_frame)
        return [] if caller_frame.start_with?(OURS)

        place = caller_frame.partition(":in ").first
        frames.map { |frame| "#{place}:in #{frame.partition(':in ').last}" } << caller_frame
      end
    end
  end
end
