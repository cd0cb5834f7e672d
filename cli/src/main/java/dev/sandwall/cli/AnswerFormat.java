package dev.sandwall.cli;

/** How explain, map and diff print. */
enum AnswerFormat {
  TEXT,
  JSON
}
