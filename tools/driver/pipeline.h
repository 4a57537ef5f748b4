#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/source.h"
#include "codegen/jit.h"
#include "ir/check/check.h"
#include "ir/host.h"
#include "ir/lower.h"
#include "xla/stablehlo/module.h"

// The way from text to values, which every front end takes.
namespace rosetta::driver {

enum class Engine { Jit, Reference, Xla };

struct RunOptions {
  Engine engine = Engine::Jit;
  std::string cpu = "native";
  std::vector<std::string> forced;     // see codegen/forcing.h
  int threads = 0;                     // 0 for OMP_NUM_THREADS, or else the usable cores
  std::optional<std::int64_t> memory;  // the most bytes that compiled code may need
  GuardPages guard_pages = GuardPages::None;
  stablehlo::Options xla = {.traces = stablehlo::Traces::All};
  // Called with the host once the program is compiled, and with null once its run is over, however that ends.
  std::function<void(Host*)> watch = [](Host*) {};
};

// Lowers a checked program for its engine, runs it, and returns its outputs. Throws an Error for a fault in
// the program or its data; one in the path of a `save` is found before the run starts.
[[nodiscard]] std::vector<NamedArray> run(Program& program, const RunOptions& options, Host& host);

// The array of a port, with the names that the user knows it by.
[[nodiscard]] NamedArray named(const Program& program, const Port& port, Array array = {});

// How many of an effect's values come before the scalars of its text.
[[nodiscard]] std::size_t count_arrays(const Effect& effect);

}  // namespace rosetta::driver
