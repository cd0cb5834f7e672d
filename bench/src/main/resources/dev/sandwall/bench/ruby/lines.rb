# frozen_string_literal: true

100_000.times { |i| puts i }
