#include <string>

#include "faces/math/math.h"
#include "ir/record.h"
#include "tools/driver/process.h"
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

std::string draw(const record::Record& record, const Options& options) {
  if (options.emit == "latex") return math::latex(record, math_options(options.face));
  if (options.emit == "m") return math::m_source(record, options.face.derivatives);
  throw UsageError("--emit=" + options.emit + " is not built yet");
}

}  // namespace

int face_command(const Options& options, Sources& sources) {
  CheckOptions checking = in_mode(options, CheckOptions::Mode::Describe);
  checking.record = true;
  const Checked checked = check_program(sources, read_program(options.files[0], options, sources), checking);
  if (const int status = report_checked(checked, sources)) return status;
  record::Record record = *checked.record;
  if (!options.face.only.empty()) record::choose_headlines(record, options.face.only);
  const std::string text = draw(record, options);
  write_result(options, [&](std::ostream& out) { out << text; });
  return driver::kSuccess;
}

}  // namespace rosetta::mc
