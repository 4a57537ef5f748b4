#pragma once

#include <set>
#include <vector>

#include "faces/flow/flow.h"

namespace rosetta::dataflow {

// What is written on an operation, and what flows into it.
struct Operation {
  struct Operand {
    flow::Leaves leaves;
    drawing::Text tag;  // marks its edge, where the title cannot name it
  };
  drawing::Text title;
  std::vector<drawing::Text> details;
  std::vector<Operand> operands;
};

class Labeller {
 public:
  Labeller(const flow::Flow& flow, const flow::Links& links) : flow_(flow), links_(links) {}

  // One step. An element-wise one names its operands only where their order matters.
  [[nodiscard]] Operation plain(const flow::Step& step) const;
  // An element-wise step and the `inner` ones that lead to it, as one formula. Named scalars that no step
  // makes are written in it, and do not flow in.
  [[nodiscard]] Operation formula(const flow::Step& step, const std::set<const flow::Step*>& inner) const;
  // "W[layer]", for a step that picks a named array's slice at fixed places and leaves it unnamed.
  [[nodiscard]] drawing::Text slice_name(const flow::Step& step) const;
  // For an edge: one axis to a line, or for a small tuple one leaf.
  [[nodiscard]] std::vector<drawing::Text> type_lines(const flow::Leaves& leaves) const;

 private:
  [[nodiscard]] drawing::Text name_of(const flow::Leaves& operand) const;
  [[nodiscard]] std::vector<drawing::Text> details(const flow::Step& step) const;
  [[nodiscard]] std::vector<drawing::Text> numbers(const flow::Step& step, std::size_t first) const;
  drawing::Text spell(const flow::Step& step, const std::set<const flow::Step*>& inner,
                      Operation& operation) const;

  const flow::Flow& flow_;
  const flow::Links& links_;
};

}  // namespace rosetta::dataflow
