# frozen_string_literal: true

module Sandwall
  # Finishes the jail before a byte of the script is parsed. bubblewrap cannot bound a tmpfs in
  # inodes, so it leaves this process the capability to mount one, inside its own user namespace.
  # Any step that fails raises, and then nothing runs.
  module Seal
    EXEC = Process.method(:exec)
    FILTER = [ARGV.shift].pack("H*")
    DESCRIPTORS = 128
    PENDING_SIGNALS = 256

    # linux/capability.h, linux/prctl.h and linux/seccomp.h
    CAPABILITY_VERSION_3 = 0x20080522
    CAP_SETPCAP = 8
    CAP_SYS_ADMIN = 21
    PR_SET_DUMPABLE = 4
    PR_CAPBSET_DROP = 24
    SECCOMP_SET_MODE_FILTER = 1
    SECCOMP_FILTER_FLAG_TSYNC = 1

    class << self
      # The part that needs no request, and so is done while the guest waits in the pool.
      def prepare
        prove_that_thread_limit_binds
        Mounts.narrow_usr
        lower(:NOFILE, DESCRIPTORS)
        lower(:SIGPENDING, PENDING_SIGNALS)
        %i[CORE MEMLOCK MSGQUEUE NICE RTPRIO].each { |resource| lower(resource, 0) }
        [CAP_SYS_ADMIN, CAP_SETPCAP].each { |name| SystemCalls.call(:prctl, PR_CAPBSET_DROP, name) }
        ENV.keep_if { |name, _| name == "LANG" }
      end

      def close(request)
        Mounts.mount_scratch(request)
        Process.setpriority(Process::PRIO_PROCESS, 0, 19)
        drop_capabilities
        # A core_pattern that names a program ignores RLIMIT_CORE.
        SystemCalls.call(:prctl, PR_SET_DUMPABLE, 0)
        # Threads that have ended take a moment to leave the kernel's count.
        lower(:NPROC, (2 * request.threads) + 8)
        lower(:CPU, request.cpu_seconds)
        lower(:AS, request.address_space)
        install_filter
      end

      private

      def lower(resource, limit)
        Process.setrlimit(resource, [limit, Process.getrlimit(resource)[1]].min)
      end

      # The host's root is exempt from RLIMIT_NPROC, whichever uid it shows here.
      def prove_that_thread_limit_binds
        limits = Process.getrlimit(:NPROC)
        Process.setrlimit(:NPROC, 0, limits[1])
        Thread.new { nil }
        raise "the kernel does not limit this user's threads, because it is the host's root"
      rescue ThreadError
        Process.setrlimit(:NPROC, *limits)
      end

      # Capabilities and priority belong to a thread, and from 3.3 on Ruby has a timer thread.
      # An exec that fails replaces it with one that inherits from this thread.
      def drop_capabilities
        SystemCalls.call(:capset, [CAPABILITY_VERSION_3, 0].pack("Ll"), [].pack("x24"))
        return unless capable_thread?

        begin
          EXEC.call(["/", "/"])
        rescue SystemCallError
          1000.times { capable_thread? ? sleep(0.0001) : break }
        end
        raise "a thread of the interpreter kept its capabilities" if capable_thread?
      end

      # The pid namespace is new, so the interpreter's threads have its first ids.
      def capable_thread?
        (1..(RUBY_VERSION < "3.3" ? 2 : 6)).any? do |thread|
          sets = [].pack("x24")
          SystemCalls.call(:capget, [CAPABILITY_VERSION_3, thread].pack("Ll"), sets)
          sets.sum.positive?
        rescue Errno::ESRCH
          false
        end
      end

      def install_filter
        program = [FILTER.bytesize / 8, SystemCalls.address(FILTER)].pack("Sx6Q")
        stray = SystemCalls.call(:seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                                 program)
        raise "thread #{stray} did not take the seccomp filter" unless stray.zero?
      end
    end
  end
end
