# frozen_string_literal: true

module Sandwall
  # What to run and within which limits, in the order that Guest.java writes it.
  class Request
    attr_reader :address_space, :cpu_seconds, :objects, :threads, :disk, :arguments, :files

    def initialize(fields)
      @address_space, @cpu_seconds, @objects, @threads, @disk, @writable, @interactive, count =
        fields.shift(8).map(&:to_i)
      @arguments = fields.shift(count).map { |argument| argument.force_encoding("UTF-8") }
      @files = fields.each_slice(2).map { |name, content| [name.force_encoding("UTF-8"), content] }
    end

    def writable? = @writable == 1
    def interactive? = @interactive == 1
    def script_name = files[0][0]
    def source = files[0][1]
  end
end
