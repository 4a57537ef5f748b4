#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/render.h"
#include "faces/circuit/circuit.h"
#include "faces/dataflow/dataflow.h"
#include "faces/math/adjoint/adjoint.h"
#include "faces/math/math.h"
#include "faces/page/page.h"
#include "faces/subject.h"
#include "ir/record.h"
#include "runtime/replace_file.h"
#include "tools/driver/process.h"
#include "tools/driver/taps.h"
#include "tools/mc/arguments.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {
namespace {

math::Options math_options(const FaceOptions& face) {
  return {.style = face.math == "ledger"   ? math::Style::Ledger
                   : face.math == "matrix" ? math::Style::Matrix
                   : face.math == "short"  ? math::Style::Short
                                           : math::Style::Index,
          .standalone = face.standalone,
          .headlines_only = !face.only.empty()};
}

flow::Selection selection_of(const FaceOptions& face) {
  return face.only.empty() ? flow::Selection::Program : flow::Selection::Headlines;
}

std::string picture(const drawing::Canvas& canvas, const record::Record& record, const Options& options) {
  return names_a_pdf(options) ? canvas.pdf() : canvas.svg(record.title);
}

std::string draw(const record::Record& record, const Program& program, const Options& options,
                 const Sources& sources) {
  if (options.emit == "latex") return math::latex(record, math_options(options.face));
  if (options.emit == "m") return record.sources.at(record.file);
  flow::View view = selection_of(options.face);
  view.weights = options.face.weights;
  if (options.emit == "ncd") {
    const cost::Fusion fusion =
        options.face.fused ? cost_of(record, program, options, sources).fusion : cost::Fusion();
    return picture(
        circuit::draw(record, view, circuit::kPageWidth, options.face.fused ? &fusion : nullptr).canvas,
        record, options);
  }
  const dataflow::Chart chart = dataflow::make_chart(record, view);
  return options.emit == "dot" ? dataflow::dot(chart) : picture(dataflow::draw(chart), record, options);
}

page::Stone make_stone(const record::Record& record, Program& program, std::optional<Checked>& forward,
                       const std::string& file, const Options& options, const Sources& sources) {
  const page::StoneOptions stone = {.name = std::filesystem::path(file).stem(),
                                    .selection = selection_of(options.face),
                                    .stones = options.files.size(),
                                    .weights = options.face.weights,
                                    .fused = options.face.fused,
                                    .cost = [&] { return cost_of(record, program, options, sources); }};
  return page::make_stone(record, program, stone, [&](const std::vector<Tap>& taps) {
    const bool progress = isatty(STDERR_FILENO) != 0;
    return forward ? driver::observe_twin(program, forward->program, taps, options.running, progress)
                   : driver::observe(program, taps, options.running, progress);
  });
}

// The program with its adjoint equations, checked like any other. It keeps the source's name, so that its
// paths lead where they did.
Checked differentiated(const Checked& forward, const FaceOptions& face, const CheckOptions& checking,
                       Sources& sources) {
  const math::Check check = [&](const std::string& text) {
    return check_program(sources, sources.add(sources[forward.record->file].name(), text), checking);
  };
  Checked checked = check(math::with_adjoints(forward, face.derivatives, check));
  ensure(checked.ok(), "the adjoint equations are not sound M:\n" + render(checked.diagnostics, sources));
  return checked;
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
    std::optional<Checked> forward;
    if (options.emit == "m" || !options.face.derivatives.empty())
      forward = std::exchange(checked, differentiated(checked, options.face, checking, sources));
    const record::Record record =
        subject(*checked.record, *(forward ? *forward : checked).record, options.face.only);
    if (options.emit == "html") {
      stones.push_back(make_stone(record, checked.program, forward, file, options, sources));
    } else {
      text = draw(record, checked.program, options, sources);
    }
  }
  if (!stones.empty()) text = page::document(stones, math_options(options.face).style);
  write_result(options, [&](std::ostream& out) { out << text; });
  return driver::kSuccess;
}

}  // namespace rosetta::mc
