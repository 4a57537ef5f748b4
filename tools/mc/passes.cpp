// The forward and backward passes that a caller's own training loop runs.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/residuals.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {
namespace {

void keep_adjoints_of(const std::vector<std::string>& inputs, Program& backward) {
  const auto is_adjoint_of = [](const Output& output, const std::string& input) {
    return output.port.name == "δ" + input || output.port.name.starts_with("δ" + input + ".");
  };
  for (const std::string& input : inputs) {
    if (std::ranges::none_of(backward.outputs, [&](const Output& one) { return is_adjoint_of(one, input); }))
      throw UsageError(fmt::format("--wrt names {}, which is no real input of the program", input));
  }
  std::erase_if(backward.outputs, [&](const Output& output) {
    return std::ranges::none_of(inputs, [&](const std::string& one) { return is_adjoint_of(output, one); });
  });
}

}  // namespace

Checked check_pass(FileId file, const Options& options, Sources& sources, CheckOptions::Mode mode) {
  if (options.vjp || options.residuals) mode = CheckOptions::Mode::Backward;
  Checked checked = check_program(sources, file, in_mode(options, mode));
  if (!checked.ok()) return checked;
  if (!options.differentiated.empty()) keep_adjoints_of(options.differentiated, checked.program);
  if (options.residuals) {
    TwoPasses passes = split_at_residuals(std::move(checked.program), checked.forward);
    checked.program = std::move(options.vjp ? passes.backward : passes.forward);
  }
  return checked;
}

}  // namespace rosetta::mc
