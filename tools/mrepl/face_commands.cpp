#include "tools/mrepl/face_commands.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "faces/math/math.h"
#include "faces/page/page.h"
#include "faces/walk.h"
#include "lexer/lexer.h"
#include "runtime/replace_file.h"
#include "tools/driver/plan_summary.h"
#include "tools/driver/taps.h"
#include "tools/mrepl/repl.h"

namespace rosetta::repl {
namespace {

Checked check_transcript(Repl& repl, Sources& sources, const std::string& last_lines = "") {
  CheckOptions options = repl.options().checking;
  options.record = true;
  options.saves_have_run = true;
  Checked checked = check_program(
      sources, sources.add("<session>", repl.workspace().transcript().program() + last_lines), options);
  // Its warnings were shown as they were typed. It can fail, if a file that it loads has changed.
  if (!checked.ok()) report_or_refuse(checked.diagnostics, sources);
  return checked;
}

enum class Notation { Text, Latex };

void typeset(Repl& repl, const std::string& code, Notation notation) {
  const auto show = [&](const record::Record& record, record::StatementId statement) {
    const std::string text = notation == Notation::Text ? math::text(record, statement, math::Style::Index)
                                                        : math::latex(record, statement, math::Style::Index);
    if (text.find_first_not_of('\n') == std::string::npos) {
      throw Error("command", "this has no mathematics; a function has some once it is given an argument");
    }
    std::cout << text << (text.ends_with('\n') ? "" : "\n");
  };
  Sources sources;
  if (const auto name = read_name(code)) {
    const auto record = check_transcript(repl, sources).record;
    const auto made =
        std::find_if(record->program.rbegin(), record->program.rend(),
                     [&](record::StatementId id) { return names_made(*record, {&id, 1}).contains(*name); });
    if (made != record->program.rend()) return show(*record, *made);
  }
  repl.workspace().check_only(repl.add_source(code));
  const auto record = check_transcript(repl, sources, code).record;
  if (!record->program.empty()) show(*record, record->program.back());
}

}  // namespace

void show_math(Repl& repl, const std::string& code) { typeset(repl, code, Notation::Text); }

void show_latex(Repl& repl, const std::string& code) { typeset(repl, code, Notation::Latex); }

void write_page(Repl& repl, const std::string& path) {
  check_replaceable(path);
  Sources sources;
  Checked checked = check_transcript(repl, sources);
  const auto cost = [&] {
    return cost::report(*checked.record, checked.program, sources, [&](Program& program) {
      return driver::summarise_plan(program, repl.options().running);
    });
  };
  const page::Stone stone = page::make_stone(
      *checked.record, checked.program, {.name = std::filesystem::path(path).stem(), .cost = cost},
      [&](const std::vector<Tap>& taps) {
        return driver::observe(checked.program, taps, repl.options().running, isatty(STDERR_FILENO) != 0);
      });
  replace_file(path, page::document({stone}, math::Style::Index));
}

}  // namespace rosetta::repl
