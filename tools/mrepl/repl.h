#pragma once

#include <optional>
#include <string>

#include "tools/mrepl/completion.h"
#include "tools/mrepl/input.h"
#include "tools/mrepl/workspace.h"

namespace rosetta::repl {

struct Options {
  std::string file;  // to start from, if any
  CheckOptions checking;
  driver::RunOptions running;
};

// Gathers lines into entries, and obeys each: a command, or statements.
class Repl {
 public:
  // Diagnostics call the lines `source_name`.
  Repl(Sources& sources, Options options, std::string source_name);

  // Until the lines end, or `:quit`. Returns the worst exit status that an entry called for.
  int converse(LineSource& lines);
  [[nodiscard]] Vocabulary vocabulary() const;

  // For the commands.
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Sources& sources() { return sources_; }
  [[nodiscard]] Workspace& workspace() { return *workspace_; }
  // A part of the entry in hand, as a source.
  FileId add_source(std::string text);
  void reset();
  void quit() { has_quit_ = true; }

 private:
  // A line, with those that its open brackets call for.
  Line read_entry(LineSource& lines);
  void obey(const Line& entry);
  void attempt(const std::function<void()>& work);

  Sources& sources_;
  Options options_;
  std::string source_name_;
  std::optional<Workspace> workspace_;
  int lines_read_ = 0;
  int entry_line_ = 0;
  Span last_start_;  // of the statement before, in the same paste or pipe
  int status_ = 0;
  bool has_quit_ = false;
};

}  // namespace rosetta::repl
