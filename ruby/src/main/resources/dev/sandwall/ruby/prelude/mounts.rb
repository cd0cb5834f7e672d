# frozen_string_literal: true

module Sandwall
  # The mounts that bubblewrap cannot make, or makes slowly: see FileTree.java.
  module Mounts
    SCRATCH = "/tmp"
    PAGE = ARGV.shift.to_i
    USR_ENTRIES = ARGV.shift(ARGV.shift.to_i).each_slice(2).to_a
    BYTES_PER_INODE = 4096

    # linux/mount.h
    MS_NOSUID_NODEV_NOEXEC = 2 | 4 | 8
    MS_REMOUNT_RDONLY = 32 | 1
    MS_BIND_REC = 4096 | 16_384

    class << self
      def narrow_usr
        if USR_ENTRIES.any?
          cover("/usr", USR_ENTRIES, "mode=755")
          make_read_only("/usr")
        end
        # Ruby itself may be installed under /tmp.
        @beneath_scratch = Dir.children(SCRATCH).map { |name| [name, name] }
      end

      # The script's own files come on top of its allowance. To tmpfs, a size of 0 means no limit.
      def mount_scratch(request)
        pages = request.files.sum { |_, content| (content.bytesize + PAGE - 1) / PAGE }
        inodes = request.files.sum { |name, _| name.count("/") + 1 }
        cover(SCRATCH, @beneath_scratch,
              "mode=755,size=#{[(pages * PAGE) + request.disk, 1].max}," \
              "nr_inodes=#{inodes + (request.disk / BYTES_PER_INODE) + 16}")
        request.files.each { |name, content| File.binwrite(with_parents(name), content) }
        make_read_only(SCRATCH) unless request.writable?
      end

      private

      # Puts a tmpfs over a folder and lets only the named entries through, read-only as they were.
      # Until the last line the working folder is the covered one; after it nothing leads there.
      def cover(folder, entries, options)
        Dir.chdir(folder)
        SystemCalls.call(:mount, "tmpfs", folder, "tmpfs", MS_NOSUID_NODEV_NOEXEC, options)
        entries.each do |name, source|
          target = with_parents("#{folder}/#{name}")
          File.directory?(source) ? Dir.mkdir(target) : File.binwrite(target, "")
          SystemCalls.call(:mount, source, target, 0, MS_BIND_REC, 0)
        end
        Dir.chdir(folder)
      end

      def make_read_only(folder)
        SystemCalls.call(:mount, 0, folder, 0, MS_NOSUID_NODEV_NOEXEC | MS_REMOUNT_RDONLY, 0)
      end

      def with_parents(path)
        parent = File.dirname(path)
        Dir.mkdir(with_parents(parent)) unless File.directory?(parent)
        path
      end
    end
  end
end
