#include "tools/mrepl/repl.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "lexer/lexer.h"
#include "parser/parser.h"
#include "tools/driver/process.h"
#include "tools/mrepl/commands.h"

namespace rosetta::repl {

Repl::Repl(Sources& sources, Options options, std::string source_name)
    : sources_(sources), options_(std::move(options)), source_name_(std::move(source_name)) {
  reset();
}

void Repl::reset() { workspace_.emplace(sources_, options_.checking, options_.running); }

FileId Repl::add_source(std::string text) { return sources_.add(source_name_, std::move(text), entry_line_); }

int Repl::converse(LineSource& lines) {
  if (!options_.file.empty())
    attempt([&] { workspace().run(sources_.read(options_.file), Workspace::Manner::File); });
  while (!has_quit_ && std::cout.flush()) {
    const Line entry = read_entry(lines);
    if (entry.kind == Line::Kind::End) break;
    if (entry.kind != Line::Kind::Abandoned) attempt([&] { obey(entry); });
  }
  return status_;
}

Line Repl::read_entry(LineSource& lines) {
  Line entry = lines.read(/*continues=*/false);
  entry_line_ = lines_read_ + 1;
  if (entry.text.starts_with(kByteOrderMark)) entry.text.erase(0, kByteOrderMark.size());
  const bool is_code = !is_command(entry.text) || takes_code(entry.text);
  for (std::string open = is_code ? open_brackets(entry.text) : ""; !open.empty();) {
    const Line next = lines.read(/*continues=*/true);
    if (next.kind == Line::Kind::Abandoned) entry.kind = next.kind;
    if (next.kind == Line::Kind::Abandoned || next.kind == Line::Kind::End) break;
    entry.text += '\n' + next.text;
    open = open_brackets(open + next.text);
  }
  lines_read_ += 1 + static_cast<int>(std::ranges::count(entry.text, '\n'));
  lines.remember(entry.text);
  return entry;
}

void Repl::obey(const Line& entry) {
  if (entry.kind == Line::Kind::Typed) last_start_ = {};
  if (is_command(entry.text)) return run_command(*this, entry.text);
  const FileId source = add_source(entry.text);
  const Token first = tokenize(sources_, source).front();
  if (!first.is(TokenKind::End) && !first.is(TokenKind::Comment)) {
    if (last_start_.valid()) check_indentation(sources_, last_start_, first.span);
    last_start_ = first.span;
  }
  workspace().run(source, Workspace::Manner::Entry);
}

void Repl::attempt(const std::function<void()>& work) {
  const int status = driver::reporting_faults(sources_, [&] {
    try {
      work();
      return driver::kSuccess;
    } catch (const Refused&) {
      return driver::kProgramFault;
    }
  });
  status_ = std::max(status_, status);
}

Vocabulary Repl::vocabulary() const {
  const Session& session = workspace_->session();
  Vocabulary words{{.names = session.predefined_names()}};
  for (const Listing& name : session.names()) words.names.push_back(name.name);
  for (const Output& leaf : session.values()) words.names.push_back(leaf.port.name);
  for (const Axis& axis : session.axes()) {
    words.axes.push_back(axis.name);
    words.labels.insert(words.labels.end(), axis.labels.begin(), axis.labels.end());
  }
  for (const Command& command : commands()) {
    words.commands.emplace_back(command.name);
    if (command.takes == Takes::Path) words.path_commands.emplace_back(command.name);
  }
  return words;
}

}  // namespace rosetta::repl
