#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "codegen/target.h"
#include "ir/program.h"

namespace rosetta {

// One array that a library's caller passes.
struct Argument {
  std::string name;
  std::string doc;
  std::vector<std::string> axes;
  std::vector<std::int64_t> shape;
  DType dtype = DType::F64;
  std::size_t slot = 0;  // its place among the Entry's arrays
  bool is_output = false;
  bool has_default = false;
  InputId given;  // the input that says whether it was passed, if there is one
};

// The inputs as declared, then the outputs.
using Signature = std::vector<Argument>;

[[nodiscard]] Signature signature_of(const Program& program);

// What m_NAME_manifest() returns.
[[nodiscard]] std::string manifest(const Signature& signature);

// For tools that build and cache libraries: the manifest, which inputs may be left out, whether the program
// draws random numbers, and the files and the processor that the code depends on.
[[nodiscard]] std::string describe_library(const Program& program,
                                           std::span<const std::filesystem::path> files,
                                           const Target& target);

}  // namespace rosetta
