#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "faces/circuit/circuit.h"
#include "faces/dataflow/dataflow.h"
#include "faces/math/math.h"
#include "faces/page/page.h"
#include "ir/record.h"
#include "runtime/replace_file.h"
#include "tools/driver/process.h"
#include "tools/driver/taps.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {
namespace {

math::Options math_options(const FaceOptions& face) {
  return {.style = face.math == "ledger"  ? math::Style::Ledger
                   : face.math == "short" ? math::Style::Short
                                          : math::Style::Index,
          .standalone = face.standalone,
          .headlines_only = !face.only.empty(),
          .derivatives = face.derivatives};
}

flow::Scope scope_of(const FaceOptions& face) {
  return face.only.empty() ? flow::Scope::Program : flow::Scope::Headlines;
}

std::string draw(const record::Record& record, const Options& options) {
  if (options.emit == "latex") return math::latex(record, math_options(options.face));
  if (options.emit == "m") return math::m_source(record, options.face.derivatives);
  if (options.emit == "ncd") return circuit::draw(record, scope_of(options.face)).canvas.svg(record.title);
  const dataflow::Chart chart = dataflow::make_chart(record, scope_of(options.face));
  return options.emit == "dot" ? dataflow::dot(chart) : dataflow::draw(chart).svg(record.title);
}

page::Stone make_stone(const record::Record& record, Program& program, const std::string& file,
                       const Options& options) {
  const page::StoneOptions stone = {.name = std::filesystem::path(file).stem(),
                                    .scope = scope_of(options.face),
                                    .stones = options.files.size()};
  return page::make_stone(record, program, stone, [&](const std::vector<Tap>& taps) {
    return driver::observe(program, taps, options.running, isatty(STDERR_FILENO) != 0);
  });
}

}  // namespace

int face_command(const Options& options, Sources& sources) {
  CheckOptions checking = in_mode(options, CheckOptions::Mode::Describe);
  checking.record = true;
  if (!options.destination.empty()) check_replaceable(options.destination);  // a page may take a long run
  std::string text;
  std::vector<page::Stone> stones;  // only a page takes several programs
  for (const std::string& file : options.files) {
    Checked checked = check_program(sources, read_program(file, options, sources), checking);
    if (const int status = report_checked(checked, sources)) return status;
    record::Record record = *checked.record;
    if (!options.face.only.empty()) record::choose_headlines(record, options.face.only);
    if (options.emit == "html") {
      stones.push_back(make_stone(record, checked.program, file, options));
    } else {
      text = draw(record, options);
    }
  }
  if (!stones.empty()) text = page::document(stones, math_options(options.face).style);
  write_result(options, [&](std::ostream& out) { out << text; });
  return driver::kSuccess;
}

}  // namespace rosetta::mc
