#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/program.h"

namespace rosetta::check {

// Which nodes are known at compile time, and what they hold: in f64 and int64, whatever the precision.
class KnownValues {
 public:
  explicit KnownValues(const Program& program) : program_(program) {}

  // A vector written in the source is known, though it is an Input node like loaded data.
  void note_literal(NodeId input) { exceptions_[input] = {}; }
  // An input is not known, though it takes its default.
  void note_default(NodeId variable) { exceptions_[variable] = kInput; }
  void note_state(NodeId variable) { exceptions_[variable] = "state"; }

  // What keeps it from being known, as in "an input"; empty if nothing does.
  [[nodiscard]] std::string_view obstacle(NodeId node);
  // A known scalar that takes only scalar arithmetic to work out. Cheap enough to ask of every index.
  [[nodiscard]] std::optional<Scalar> folded(NodeId node) { return fact(node).value; }
  // Any known scalar. Throws an Error if working it out fails.
  [[nodiscard]] Scalar value(NodeId node);

  // For a session, whose graph outlives a failed statement and is sometimes replaced: see Session::move_to.
  void forget_since(std::size_t nodes) { facts_.resize(std::min(nodes, facts_.size())); }
  void move_to(std::span<const NodeId> moved, std::size_t nodes);

 private:
  static constexpr std::string_view kInput = "an input";

  struct Fact {
    std::string_view obstacle;
    std::optional<Scalar> value;
  };

  const Fact& fact(NodeId node);
  [[nodiscard]] Fact derive(NodeId id) const;

  const Program& program_;
  std::unordered_map<NodeId, std::string_view> exceptions_;
  std::vector<Fact> facts_;  // of the oldest nodes
};

// The number itself, if it has no fraction and fits.
[[nodiscard]] std::optional<std::int64_t> as_whole(const Scalar& number);

}  // namespace rosetta::check
