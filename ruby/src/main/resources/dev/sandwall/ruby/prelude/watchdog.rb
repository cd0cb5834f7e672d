# frozen_string_literal: true

module Sandwall
  # Counts live objects and threads. A script can defeat it, and then meets the kernel's limits.
  module Watchdog
    OwnThread = Class.new(Thread) { alias_method :initialize, :initialize }
    PERIOD = 0.05
    # Under this limit, the garbage that start-up left would blur the count.
    SMALL_LIMIT = 200_000
    READING = /\A(get[sc]|getbyte|(sys)?read[a-z]*|each(_[a-z]+)?|to_a)\z/

    class << self
      def start(request)
        @object_limit = request.objects
        @thread_limit = request.threads
        @interactive = request.interactive?
        @reading = @finished = false
        @peak_objects = 0
        @peak_threads = 1
        GC.start if @object_limit < SMALL_LIMIT
        @first_collection = @last_collection = GC.count
        @baseline = GC.stat(:heap_live_slots)
        @thread = OwnThread.new { patrol }
        @thread.report_on_exception = false
        ThreadGroup.new.add(@thread)
      end

      def finish
        @finished = true
        GC.start(full_mark: false, immediate_sweep: false) if collected_since?(@first_collection)
        check_objects
        report
      end

      def stop(label)
        @peak_objects = Pristine.max(survivors, @peak_objects)
        report
      ensure
        Host.conclude(label)
        Pristine::EXIT.call(1)
      end

      def at_work? = @finished || Thread.current.instance_of?(OwnThread)

      def admit_thread
        check_threads(1) if Ractor.current.equal?(Ractor.main)
      end

      # Ruby's own NoMemoryError, not one that a script raised.
      def out_of_memory?(error)
        NoMemoryError.__sandwall_case(error) && error.message == "failed to allocate memory"
      end

      private

      def patrol
        until @finished
          Pristine::SLEEP.call(PERIOD)
          check_objects
          check_threads(0)
          report
          report_reading if @interactive
          stand_by if !@reading && Thread.list.all? { |thread| stuck?(thread) }
        end
      end

      # Ruby reports a deadlock only when every thread is stuck, so this one joins the script's.
      # If the script goes on after all, its next collection brings this one back.
      def stand_by
        ObjectSpace.define_finalizer(Object.new, proc { @thread.wakeup if @thread.alive? })
        Thread.stop
      end

      def stuck?(thread) = thread.inspect.include?(" sleep_forever")

      def report_reading
        reading = Thread.list.any? do |thread|
          thread.stop? && READING.match?(thread.backtrace_locations(0, 1)&.first&.base_label)
        end
        Host.say("reading #{@reading = reading}") unless reading == @reading
      end

      # The list holds this thread, and the count of Ractors the main one.
      def check_threads(starting)
        all = Pristine.plus(Pristine::SIZE.bind_call(Pristine::THREADS.call), Ractor.count)
        count = Pristine.plus(Pristine.minus(all, @thread.alive? ? 2 : 1), starting)
        @peak_threads = Pristine.max(count, @peak_threads)
        stop(:thread_limit) if Pristine.more?(count, @thread_limit)
      end

      # What the last collection marked is an upper bound that costs nothing to read. Only a count
      # past the limit is worth a full collection, which alone tells garbage from the living.
      def check_objects
        if !collected_since?(@last_collection) && too_many?(new_objects(:heap_live_slots))
          GC.start(full_mark: false)
        end
        count = survivors
        if too_many?(count)
          GC.start
          count = survivors
        end
        @last_collection = GC.count
        @peak_objects = Pristine.max(count, @peak_objects)
        stop(:object_limit) if too_many?(count)
      end

      def survivors
        new_objects(collected_since?(@first_collection) ? :heap_marked_slots : :heap_live_slots)
      end

      def collected_since?(count) = Pristine.more?(GC.count, count)
      def too_many?(objects) = Pristine.more?(objects, @object_limit)
      def new_objects(statistic) = Pristine.minus(GC.stat(statistic), @baseline)
      def report = Host.say("usage #{@peak_objects} #{@peak_threads} #{SystemCalls.peak_kibibytes}")
    end
  end
end
