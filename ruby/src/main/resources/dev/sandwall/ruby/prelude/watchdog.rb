# frozen_string_literal: true

module Sandwall
  # Counts live objects and threads. A script can defeat it, and then meets the kernel's limits.
  module Watchdog
    OwnThread = Class.new(Thread) { alias_method :initialize, :initialize }
    PERIOD = 0.05
    # Under this limit, the garbage that start-up left would blur the count.
    SMALL_LIMIT = 200_000
    STUCK = / sleep_forever/
    READING = /\A(get[sc]|getbyte|(sys)?read(lines?|char|byte|partial)?|each(_[a-z]+)?|to_a)\z/
    EXIT = Process.method(:exit!)

    class << self
      def start(request)
        @object_limit = request.objects
        @thread_limit = request.threads
        @interactive = request.interactive?
        @reading = false
        @peak_objects = 0
        @peak_threads = 1
        GC.start if @object_limit < SMALL_LIMIT
        @first_collection = @last_collection = GC.count
        patrol
        @baseline = GC.stat(:heap_live_slots)
      end

      def finish
        @finished = true
        GC.start(full_mark: false, immediate_sweep: false) if GC.count > @first_collection
        @last_collection = GC.count
        check_objects
        report
      end

      def stop(label)
        report
        Host.conclude(label)
        EXIT.call(1)
      end

      def admit_thread
        check_threads(1) if Ractor.current == Ractor.main
        yield
      rescue Exception => e
        raise e, e.message, e.backtrace.reject { |frame| frame.start_with?(Backtrace::OURS) }
      end

      # Ruby's own NoMemoryError, not one that a script raised.
      def out_of_memory?(error)
        NoMemoryError.__sandwall_case(error) && error.message == "failed to allocate memory"
      end

      private

      # Ruby reports a deadlock only when every thread is stuck, so this one leaves when the
      # script's are. If the script goes on after all, its next collection brings it back.
      def patrol
        OwnThread.new do
          Thread.current.report_on_exception = false
          ThreadGroup.new.add(Thread.current)
          watch
          ObjectSpace.define_finalizer(Object.new, proc { patrol unless @finished })
        end
      end

      def watch
        until @finished
          sleep PERIOD
          check_objects
          check_threads(0)
          report
          report_reading if @interactive
          break if !@reading && Thread.list.all? { |thread| thread.inspect.match?(STUCK) }
        end
      end

      def report_reading
        reading = Thread.list.any? do |thread|
          thread.stop? && thread.backtrace_locations(0, 1)&.first&.base_label&.match?(READING)
        end
        Host.say("reading #{@reading = reading}") unless reading == @reading
      end

      def check_threads(starting)
        count = Thread.list.size + Ractor.count - 1 + starting
        @peak_threads = count if count > @peak_threads
        stop(:thread_limit) if count > @thread_limit
      end

      # What the last collection marked is an upper bound that costs nothing to read. Only a count
      # past the limit is worth a full collection, which alone tells garbage from the living.
      def check_objects
        idle = GC.count == @last_collection
        GC.start(full_mark: false) if idle && new_objects(:heap_live_slots) > @object_limit
        GC.start if surviving_objects > @object_limit
        @last_collection = GC.count
        count = surviving_objects
        @peak_objects = count if count > @peak_objects
        stop(:object_limit) if count > @object_limit
      end

      def surviving_objects
        new_objects(GC.count > @first_collection ? :heap_marked_slots : :heap_live_slots)
      end

      def new_objects(statistic) = GC.stat(statistic) - @baseline

      def report = Host.say("usage #{@peak_objects} #{@peak_threads} #{SystemCalls.peak_kibibytes}")
    end
  end
end
