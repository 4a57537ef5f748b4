#include <utility>

#include "codegen/fit.h"
#include "codegen/plan/lifetime.h"
#include "faces/cost/cost.h"
#include "ir/state.h"
#include "support/default_threads.h"
#include "tools/driver/process.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {
namespace {

cost::Storage plan_storage(Program& program, const driver::RunOptions& running) {
  using Home = plan::Buffer::Home;
  static_cast<void>(take_first_state(program));  // which is no part of a call
  const Fitted fitted = lower_to_fit(program, find_target(running.cpu, running.forced), running.memory);
  const Planned& planned = fitted.planned;
  cost::Storage storage{.has_checkpoints = fitted.has_checkpoints};
  if (planned.uses_threads) storage.threads = running.threads > 0 ? running.threads : default_threads();
  storage.working = static_cast<double>(planned.arena.shared) +
                    storage.threads * static_cast<double>(planned.arena.per_thread);
  // Data take memory even if nothing reads them.
  for (const Input& input : program.inputs) {
    if (input.data) storage.inputs += static_cast<double>(input.data->byte_count());
  }
  for (const plan::BufferId id : plan::Lifetimes(*planned.plan).used()) {
    const plan::Buffer& buffer = (*planned.plan)[id];
    if (buffer.home == Home::Scratch) continue;
    const auto bytes = static_cast<double>(buffer.bytes());
    storage.arrays.push_back({buffer.node, bytes});
    if (buffer.home == Home::Output) storage.outputs += bytes;
    const bool is_input = buffer.home == Home::Input || buffer.home == Home::State;
    if (is_input && !program.inputs[buffer.argument].data) storage.inputs += bytes;
  }
  return storage;
}

}  // namespace

int cost_command(const Options& options, Sources& sources) {
  if (!options.face.only.empty() || !options.face.derivatives.empty())
    throw UsageError("--emit=cost is of the whole program as written, so it takes no --only or --derivative");
  CheckOptions checking =
      in_mode(options, options.function ? CheckOptions::Mode::Library : CheckOptions::Mode::Describe);
  checking.record = true;
  Checked checked = check_program(sources, read_program(options.files[0], options, sources), checking);
  if (const int status = report_checked(checked, sources)) return status;
  const std::string text =
      cost::report(*checked.record, std::move(checked.program), sources,
                   [&](Program& program) { return plan_storage(program, options.running); });
  write_result(options, [&](std::ostream& out) { out << text; });
  return driver::kSuccess;
}

}  // namespace rosetta::mc
