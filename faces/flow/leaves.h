#pragma once

#include <span>
#include <string>
#include <vector>

#include "faces/flow/flow.h"

// A tuple as the list of its arrays.
namespace rosetta::flow {

struct Leaf {
  const record::Value* type;
  std::string field;  // such as ".w"
};

[[nodiscard]] std::vector<Leaf> leaves_of(const record::Value& type, const std::string& field = "");
// The leaves of one part of a tuple.
[[nodiscard]] std::span<ValueId> part_of(Leaves& leaves, const record::Value& type, std::size_t part);

}  // namespace rosetta::flow
