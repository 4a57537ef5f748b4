#include "ir/program.h"

namespace rosetta {

std::vector<NodeId> Program::roots() const {
  std::vector<NodeId> nodes;
  nodes.reserve(outputs.size() + 1);
  for (const Output& output : outputs) nodes.push_back(output.node);
  if (last_effect.valid()) nodes.push_back(last_effect);
  return nodes;
}

}  // namespace rosetta
