# frozen_string_literal: true

module Sandwall
  # The two pipes to the host. The host trusts nothing that follows the line "started".
  module Host
    REQUESTS = IO.for_fd(3, "rb")
    REPORTS = IO.for_fd(4, "wb")
    MESSAGE_BYTES = 1000

    class << self
      # A request is a count of fields, then each field behind its length.
      def await_request
        say("ready")
        count = REQUESTS.read(4) or exit!(0)
        Array.new(count.unpack1("N")) { REQUESTS.read(REQUESTS.read(4).unpack1("N")) }
      ensure
        REQUESTS.close
      end

      def say(line)
        Pristine::SYSWRITE.bind_call(REPORTS, "#{line}\n")
      rescue IOError, SystemCallError
        # A script may close the pipe. It then loses only the wording of its own result.
      end

      def conclude(label, message = "")
        say("end #{label} #{message.byteslice(0, MESSAGE_BYTES).unpack1('H*')}")
      end
    end
  end
end
