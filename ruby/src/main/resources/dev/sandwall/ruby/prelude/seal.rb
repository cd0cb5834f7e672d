# frozen_string_literal: true

module Sandwall
  # Finishes the jail before a byte of the script is parsed. bubblewrap cannot bound a tmpfs in
  # inodes, so it leaves this process the capability to mount one, inside its own user namespace.
  # Any step that fails raises, and then nothing runs.
  module Seal
    SCRATCH = "/tmp"
    COVERED = Dir.children(SCRATCH)
    EXEC = Process.method(:exec)
    FILTER = [ARGV.shift].pack("H*")
    PAGE = ARGV.shift.to_i
    DESCRIPTORS = 128
    PENDING_SIGNALS = 256
    BYTES_PER_INODE = 4096

    # linux/mount.h, linux/capability.h, linux/prctl.h and linux/seccomp.h
    MS_NOSUID_NODEV_NOEXEC = 2 | 4 | 8
    MS_REMOUNT_RDONLY = 32 | 1
    MS_BIND_REC = 4096 | 16_384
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
        Process.setrlimit(:NOFILE, [DESCRIPTORS, Process.getrlimit(:NOFILE)[1]].min)
        Process.setrlimit(:SIGPENDING, PENDING_SIGNALS)
        %i[CORE MEMLOCK MSGQUEUE NICE RTPRIO].each { |resource| Process.setrlimit(resource, 0) }
        [CAP_SYS_ADMIN, CAP_SETPCAP].each { |name| SystemCalls.call(:prctl, PR_CAPBSET_DROP, name) }
        ENV.keep_if { |name, _| name == "LANG" }
      end

      def close(request)
        mount_scratch(request)
        Process.setpriority(Process::PRIO_PROCESS, 0, 19)
        drop_capabilities
        # A core_pattern that names a program ignores RLIMIT_CORE.
        SystemCalls.call(:prctl, PR_SET_DUMPABLE, 0)
        # Threads that have ended take a moment to leave the kernel's count.
        Process.setrlimit(:NPROC, (2 * request.threads) + 8)
        Process.setrlimit(:CPU, request.cpu_seconds)
        Process.setrlimit(:AS, request.address_space)
        install_filter
      end

      private

      # The host's root is exempt from RLIMIT_NPROC, whichever uid it shows here.
      def prove_that_thread_limit_binds
        limits = Process.getrlimit(:NPROC)
        Process.setrlimit(:NPROC, 0, limits[1])
        Thread.new { nil }
        raise "the kernel does not limit this user's threads, because it is the host's root"
      rescue ThreadError
        Process.setrlimit(:NPROC, *limits)
      end

      # The script's own files come on top of its allowance. To tmpfs, a size of 0 means no limit.
      def mount_scratch(request)
        pages = request.files.sum { |_, content| (content.bytesize + PAGE - 1) / PAGE }
        inodes = request.files.sum { |name, _| name.count("/") + 1 }
        options = "size=#{[(pages * PAGE) + request.disk, 1].max},mode=755," \
                  "nr_inodes=#{inodes + (request.disk / BYTES_PER_INODE) + 16}"
        keeping_what_is_covered do
          SystemCalls.call(:mount, "tmpfs", SCRATCH, "tmpfs", MS_NOSUID_NODEV_NOEXEC, options)
        end
        request.files.each { |name, content| write(name, content) }
        return if request.writable?

        SystemCalls.call(:mount, 0, SCRATCH, 0, MS_NOSUID_NODEV_NOEXEC | MS_REMOUNT_RDONLY, 0)
      end

      # Ruby itself may be installed under /tmp. The working folder stays beneath a new mount.
      def keeping_what_is_covered
        Dir.chdir(SCRATCH)
        yield
        COVERED.each do |name|
          Dir.mkdir("#{SCRATCH}/#{name}")
          SystemCalls.call(:mount, name, "#{SCRATCH}/#{name}", 0, MS_BIND_REC, 0)
        end
        Dir.chdir(SCRATCH)
      end

      def write(name, content)
        name.split("/")[...-1].inject(".") do |parent, part|
          "#{parent}/#{part}".tap { |folder| Dir.mkdir(folder) unless Dir.exist?(folder) }
        end
        File.binwrite(name, content)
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
