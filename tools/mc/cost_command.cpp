#include "faces/cost/cost.h"
#include "tools/driver/plan_summary.h"
#include "tools/driver/process.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {

cost::Report cost_of(const record::Record& record, const Program& program, const Options& options,
                     const Sources& sources) {
  return cost::report(
      record, program, sources,
      [&](Program& lowered) { return driver::summarise_plan(lowered, options.running); },
      options.face.weights);
}

int cost_command(const Options& options, Sources& sources) {
  if (!options.face.only.empty() || !options.face.derivatives.empty())
    throw UsageError("--emit=cost is of the whole program as written, so it takes no --only or --derivative");
  CheckOptions checking =
      in_mode(options, options.function ? CheckOptions::Mode::Library : CheckOptions::Mode::Describe);
  checking.record = true;
  const Checked checked = check_program(sources, read_program(options.files[0], options, sources), checking);
  if (const int status = report_checked(checked, sources)) return status;
  const std::string text = cost::text(cost_of(*checked.record, checked.program, options, sources));
  write_result(options, [&](std::ostream& out) { out << text; });
  return driver::kSuccess;
}

}  // namespace rosetta::mc
