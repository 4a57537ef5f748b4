#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "ir/lower.h"
#include "ir/state.h"
#include "ir/varying.h"
#include "runtime/save.h"
#include "tools/driver/process.h"
#include "tools/mc/commands.h"
#include "xla/stablehlo/module.h"

namespace rosetta::mc {
namespace {

using Mode = CheckOptions::Mode;

// Not every format has a type for narrow reals, so they go as a vector of their bytes.
NamedArray as_saved(const Program& program, const Input& input, const Array& data) {
  if (!is_narrow_real(input.dtype)) return driver::named(program, input.port, data.converted(input.dtype));
  const std::shared_ptr<std::byte> bytes(std::make_shared<Array>(data), data.bytes());
  return {.dimensions = {{kUnnamedAxis}}, .array = Array(DType::U8, {data.byte_count()}, bytes)};
}

// Each array is named by its place among the arguments.
void save_data(const std::string& path, const Program& program, const stablehlo::Module& module) {
  std::vector<NamedArray> arrays;
  for (std::size_t at = 0; at < module.arguments.size(); ++at) {
    const Input& input = program.inputs[module.arguments[at].index()];
    if (!input.data) continue;
    arrays.push_back(as_saved(program, input, *input.data));
    arrays.back().name = fmt::format("input{}", at);
  }
  if (!arrays.empty()) save_arrays(path, arrays);
}

AxisId unfixed_axis(const Program& program) {
  const AxisOrder axes = callers_axes(program);
  const auto found = std::ranges::find_if(axes, [&](AxisId axis) { return program.graph.axes.varies(axis); });
  return found == axes.end() ? AxisId() : *found;
}

void require_fixed_sizes(Program& program) {
  fix_chosen_sizes(program);
  const AxisId axis = unfixed_axis(program);
  if (!axis.valid()) return;
  throw Error(
      "unsized-axis",
      fmt::format("StableHLO has only fixed sizes, so axis {0} needs one; give an input that has it a "
                  "--shape, or use `-D {0}=8`",
                  program.graph.axes[axis].name));
}

Program first_state(Program& program) {
  std::optional<Program> start = take_first_state(program);
  if (!start) throw UsageError("--start: the program has no state");
  for (Input& input : start->inputs) input.role = Input::Role::Data;  // so that those unread are no arguments
  for (Output& output : start->outputs) output.role = Output::Role::FirstState;
  return std::move(*start);
}

}  // namespace

void check_sharded_axes(const Options& options, const Program& program) {
  const AxisTable& axes = program.graph.axes;
  for (const std::string& name : options.running.xla.sharded) {
    std::size_t at = 0;
    while (at < axes.count() && axes[AxisId(at)].name != name) ++at;
    if (at == axes.count()) throw UsageError(fmt::format("--shard: the program has no axis {}", name));
  }
}

int stablehlo_command(const Options& options, Sources& sources) {
  const FileId file = read_program(options.files[0], options, sources);
  Checked checked =
      check_pass(file, options, sources, options.function || options.start ? Mode::Library : Mode::Describe);
  if (const int status = report_checked(checked, sources)) return status;
  Program& program = checked.program;
  check_sharded_axes(options, program);
  if (options.start) {
    program = first_state(program);
  } else if (options.vjp) {
    // An adjoint's counted axis may stay open, since its length is an argument. The forward pass has none.
    fix_chosen_sizes(program);
    if (unfixed_axis(program).valid()) {
      Checked forward = check_program(sources, file, in_mode(options, Mode::Library));
      require_fixed_sizes(forward.program);
    }
  } else {
    static_cast<void>(take_first_state(program));
    require_fixed_sizes(program);
  }
  lower(program, Backend::Xla);
  const stablehlo::Module module = stablehlo::emit_module(
      program, {.sharded = options.running.xla.sharded, .render = render_without_folders(sources)});
  if (!options.data_file.empty()) save_data(options.data_file, program, module);
  write_result(options, [&](std::ostream& out) { out << module.text; });
  return driver::kSuccess;
}

}  // namespace rosetta::mc
