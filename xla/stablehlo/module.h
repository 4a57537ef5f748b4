#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "ir/program.h"

namespace rosetta::stablehlo {

// Each trace is a round trip from the device to the host.
enum class Traces { None, Sampled, All };

struct Options {
  Traces traces = Traces::None;
  std::vector<std::string> sharded;  // the names of axes, whose arrays go through a hook
  // Words a run-time fault for the manifest.
  std::function<std::string(const Diagnostic&)> render = [](const Diagnostic& fault) {
    return fault.message;
  };
};

// docs/xla.md defines the text: its manifest, `main`, and the hooks.
struct Module {
  std::string text;
  std::vector<InputId> arguments;  // of `main`, before any lengths and the stream
  std::vector<NodeId> faults;      // the node that each code stands for, from 1
};

// The program must be lowered, and its sizes fixed, but for those of adjoints along an axis that a loop
// counts.
[[nodiscard]] Module emit_module(const Program& program, const Options& options = {});

}  // namespace rosetta::stablehlo
