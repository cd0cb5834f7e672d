package dev.sandwall.cli;

import org.jspecify.annotations.Nullable;

/**
 * One line of {@code sandwall doctor}.
 *
 * @param remedy what to do about it; null when all is well
 */
record Check(String subject, String finding, @Nullable String remedy) {}
