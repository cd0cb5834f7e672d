package dev.sandwall.playground;

import dev.sandwall.ruby.Limits;

/**
 * What all requests to one server share.
 *
 * @param limits the most that a script may use
 */
record Services(
    Limits limits,
    Capacity capacity,
    Scheduler scheduler,
    Runners runners,
    Connections connections,
    Metrics metrics,
    Heap heap) {}
