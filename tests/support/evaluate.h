#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/render.h"
#include "tools/driver/pipeline.h"

// Source text to values, for tests that link rosetta_driver.
namespace rosetta::support {

// Drops what a program prints, saves and traces.
class SilentHost : public Host {
 public:
  void perform(const Effect&, std::span<const Array>) override {}
};

// Throws its diagnostics, as text, if it has a fault.
inline Program checked(std::string source, const CheckOptions& options = {}) {
  Sources sources;
  Checked result = check_program(sources, sources.add("test.m", std::move(source)), options);
  if (!result.ok()) throw std::invalid_argument(render(result.diagnostics, sources));
  return std::move(result.program);
}

// The same, lowered.
inline Program compile(std::string source, const CheckOptions& options = {}) {
  Program program = checked(std::move(source), options);
  lower(program);
  return program;
}

inline std::vector<NamedArray> evaluate(std::string source, const driver::RunOptions& options = {}) {
  Program program = checked(std::move(source));
  SilentHost host;
  return driver::run(program, options, host);
}

inline std::vector<double> reals(const Array& array) {
  std::vector<double> values(array.count());
  for (std::int64_t at = 0; at < array.count(); ++at) values[at] = array.real_at(at);
  return values;
}

}  // namespace rosetta::support
