# frozen_string_literal: true

module Sandwall
  # Turns what the kernel would deny anyway into a SecurityError that says what, why and where.
  module Refusals
    PROCESSES = "it cannot start processes"
    NETWORK = "it has no network"
    NATIVE = "it cannot make native calls"
    SIGNALS = "it cannot signal other processes"
    PHRASE = " is not allowed in the sandbox: "

    class << self
      def install(networked)
        @networked = networked
        %i[system ` exec spawn fork].each { |name| forbid_function(name, PROCESSES) }
        forbid_function(:syscall, NATIVE)
        forbid_singleton(Process, %i[exec spawn fork _fork daemon], PROCESSES)
        forbid_singleton(IO, %i[popen], PROCESSES)
        Wrappers.guard_pipes_and_signals
      end

      def refuse(call, reason)
        locations = __sandwall_locations(2).reject { |location| location.path == Backtrace::OURS }
        place = Backtrace.script_location(locations)&.then { |at| " (#{at.path}:#{at.lineno})" }
        raise SecurityError, "#{call}#{PHRASE}#{reason}#{place}", locations.map(&:to_s)
      end

      def refusal?(error) = error.instance_of?(SecurityError) && error.message.include?(PHRASE)

      def refuse_pipe(call, path)
        path = path.to_path if path.respond_to?(:to_path)
        refuse("#{call}(\"|...\")", PROCESSES) if String.try_convert(path)&.getbyte(0) == "|".ord
      end

      # Loading these extensions is harmless, and much of the standard library does. Using is not.
      def guard_extension(feature)
        case File.basename(feature, ".so")
        when "socket" then guard_sockets if !@networked && defined?(::Socket.tcp)
        when "fiddle" then guard_fiddle if defined?(::Fiddle::Function)
        when "pty" then forbid_singleton(PTY, %i[spawn getpty open], PROCESSES) if defined?(::PTY)
        end
      end

      private

      def guard_sockets
        [Socket, TCPSocket, TCPServer, UDPSocket, UNIXSocket, UNIXServer].each do |type|
          forbid_singleton(type, %i[new open], NETWORK)
        end
        forbid_singleton(Socket, %i[tcp pair socketpair getaddrinfo getnameinfo gethostbyname
                                    gethostbyaddr getifaddrs ip_address_list], NETWORK)
        forbid_singleton(UNIXSocket, %i[pair socketpair], NETWORK)
        forbid_singleton(IPSocket, %i[getaddress], NETWORK)
        forbid_singleton(Addrinfo, %i[getaddrinfo], NETWORK)
      end

      def guard_fiddle
        [Fiddle::Function, Fiddle::Closure].each { |type| forbid_singleton(type, %i[new], NATIVE) }
        # A library that is not there fails as usual first: Reline looks for curses that way.
        Fiddle::Handle.define_singleton_method(:new) do |*arguments|
          super(*arguments)
          Refusals.refuse("Fiddle.dlopen", NATIVE)
        end
      end

      def forbid_function(name, reason)
        call = name == :` ? "`command`" : name.to_s
        Kernel.define_method(name) { |*| Refusals.refuse(call, reason) }
        Kernel.send(:module_function, name)
      end

      def forbid_singleton(owner, names, reason)
        names.each do |name|
          Pristine.quietly do
            owner.define_singleton_method(name) { |*| Refusals.refuse("#{owner}.#{name}", reason) }
          end
        end
      end
    end
  end
end
