package dev.sandwall.cli;

import java.io.InputStream;
import java.io.PrintStream;

/**
 * A command's standard streams.
 *
 * @param interactive whether a person watches the output, so that colour and progress are welcome
 */
record Terminal(InputStream in, PrintStream out, PrintStream err, boolean interactive) {}
