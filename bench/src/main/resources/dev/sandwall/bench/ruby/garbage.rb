# frozen_string_literal: true

def tree(depth) = depth.zero? ? [nil, nil] : [tree(depth - 1), tree(depth - 1)]
def nodes(tree) = tree[0] ? 1 + nodes(tree[0]) + nodes(tree[1]) : 1

puts Array.new(150) { nodes(tree(14)) }.sum
