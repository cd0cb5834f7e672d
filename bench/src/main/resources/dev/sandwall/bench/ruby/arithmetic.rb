# frozen_string_literal: true

def fibonacci(index) = index < 2 ? index : fibonacci(index - 1) + fibonacci(index - 2)

total = 0
5_000_000.times { |i| total = ((total * 31) + i) % 1_000_003 }
puts fibonacci(32), total
