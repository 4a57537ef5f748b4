#include "faces/flow/leaves.h"

namespace rosetta::flow {

std::vector<Leaf> leaves_of(const record::Value& type, const std::string& field) {
  if (!type.is_tuple()) return {{&type, field}};
  std::vector<Leaf> leaves;
  for (std::size_t i = 0; i < type.parts.size(); ++i) {
    const std::string name = type.fields.empty() ? std::to_string(i) : type.fields[i];
    for (Leaf& leaf : leaves_of(type.parts[i], field + "." + name)) leaves.push_back(std::move(leaf));
  }
  return leaves;
}

std::span<ValueId> part_of(Leaves& leaves, const record::Value& type, std::size_t part) {
  std::size_t first = 0;
  for (std::size_t i = 0; i < part; ++i) first += leaves_of(type.parts[i]).size();
  return std::span(leaves).subspan(first, leaves_of(type.parts[part]).size());
}

}  // namespace rosetta::flow
