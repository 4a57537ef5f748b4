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
  enum class Role { Input, State, Output };

  Role role = Role::Input;
  std::string name;
  std::string doc;
  AxisOrder order;
  std::vector<SizeId> sizes;  // of each dimension, if any varies
  std::vector<std::string> axes;
  std::vector<std::int64_t> shape;  // the greatest, along an axis that varies
  std::vector<bool> varies;
  DType dtype = DType::F64;
  std::size_t slot = 0;  // its place among the Entry's arrays
  bool has_default = false;
  InputId given;  // the input that says whether it was passed, if there is one
};

// The size of a varying axis.
struct SizeArgument {
  std::string axis;
  SizeId size;
  std::int64_t most = 0;
};

// In the order of a call's arguments.
struct Signature {
  std::vector<SizeArgument> callers_sizes;
  std::vector<Argument> arrays;  // the inputs as declared, the state, then the outputs
  std::vector<SizeArgument> programs_sizes;

  [[nodiscard]] std::vector<Argument> with_role(Argument::Role role) const;
};

[[nodiscard]] Signature signature_of(Program& program);

// What m_NAME_manifest() returns.
[[nodiscard]] std::string manifest(const Signature& signature);

// For tools that build and cache libraries: the manifest, which inputs may be left out and the sizes that
// their defaults have, whether the program draws random numbers, and the files and the processor that the
// code depends on.
[[nodiscard]] std::string describe_library(Program& program, std::span<const std::filesystem::path> files,
                                           const Target& target);

}  // namespace rosetta
