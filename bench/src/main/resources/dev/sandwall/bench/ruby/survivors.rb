# frozen_string_literal: true

# Three quarters of the default object limit stay alive while garbage is made beside them.
kept = Array.new(1_500_000) { |i| "row #{i}" }
total = (1..3_000_000).sum { |i| "#{kept[i % kept.size]}!".size }
puts total
