#include "ir/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "base/error.h"
#include "ir/index_map.h"
#include "ir/typing.h"

namespace rosetta {
namespace {

constexpr std::size_t kMaxNodes = 2'000'000;
constexpr std::size_t kMaxAxes = 64;

std::int64_t bits_of(const Scalar& value) {
  return std::visit([](auto number) { return std::bit_cast<std::int64_t>(number); }, value);
}

// Leaves out the element type, which close_loop() changes in place.
class NodeHash {
 public:
  explicit NodeHash(const Node& node) {
    mix(static_cast<std::int64_t>(node.operation.index()));
    std::visit([this](const auto& kind) { mix_fields(kind); }, node.operation);
    for (const NodeId operand : node.operands) mix(operand.value);
    for (const AxisId axis : node.type.axes) mix(axis.value);
  }

  [[nodiscard]] std::uint32_t value() const { return hash_ >> 32; }  // the better mixed half

 private:
  void mix(std::int64_t word) { hash_ = (std::rotl(hash_, 23) ^ word) * 0x9E3779B97F4A7C15; }

  // Only the fields that tell apart many nodes with the same operands and axes.
  void mix_fields(const auto&) {}
  void mix_fields(const op::Constant& constant) { mix(bits_of(constant.value)); }
  void mix_fields(const op::Size& size) { mix(size.formula.value); }
  void mix_fields(const op::Enter& enter) { mix(enter.region.value); }
  void mix_fields(const op::Input& input) { mix(input.input.value); }
  void mix_fields(const op::Stream& stream) { mix(stream.seed); }
  void mix_fields(const op::Map& map) { mix(static_cast<int>(map.op)); }
  void mix_fields(const op::CheckIndex& check) { mix(check.axis.value); }
  void mix_fields(const op::Position& position) { mix(position.region.value); }
  void mix_fields(const op::Loop& loop) { mix(loop.region.value); }
  void mix_fields(const op::Weave& weave) { mix(weave.region.value); }
  void mix_fields(const op::Result& result) { mix(result.index); }
  void mix_fields(const op::Effect& effect) { mix(effect.effect.value); }
  void mix_fields(const op::Variable& variable) { mix(variable.serial); }
  void mix_fields(const op::Carried& carried) {
    mix(carried.region.value);
    mix(carried.slot);
  }
  void mix_fields(const op::View& view) { mix_offsets(view.map); }
  void mix_fields(const op::Spread& spread) { mix_offsets(spread.map); }
  void mix_offsets(const IndexMap& map) {
    for (const IndexMap::Entry& entry : map.entries) mix(entry.index.offset);
  }

  std::uint64_t hash_ = 0;
};

RegionSet free_regions(const Graph& graph, const Node& node) {
  if (const auto* position = node.as<op::Position>()) return {position->region};
  if (const auto* carried = node.as<op::Carried>()) return {carried->region};
  RegionSet free;
  for (const NodeId operand : node.operands) {
    if (!free.includes(graph[operand].free)) free = free | graph[operand].free;
  }
  if (const auto* enter = node.as<op::Enter>()) free.insert(enter->region);
  if (const auto* loop = node.as<op::Loop>()) free.erase(loop->region);
  for (const NodeId operand : node.is<op::Replay>() ? node.operands : std::vector<NodeId>()) {
    if (const auto* loop = graph[operand].as<op::Loop>()) free.erase(loop->region);
  }
  if (const auto* weave = node.as<op::Weave>()) free.erase(weave->region);
  return free;
}

void check_limits(const Graph& graph, const Node& node) {
  if (graph.size() >= kMaxNodes + graph.superseded) {
    throw Error("too-many-nodes",
                "the program has more than 2,000,000 operations once its functions are inlined and its "
                "derivatives taken; write repeated work as a `for` loop");
  }
  const auto* contract = node.as<op::Contract>();
  const AxisSet space = contract != nullptr ? node.type.axes | contract->axes : node.type.axes;
  if (space.size() > kMaxAxes) {
    throw Error("too-many-axes",
                fmt::format("this array has {} real axes, and the limit is {}", space.size(), kMaxAxes));
  }
  static_cast<void>(graph.axes.volume(space));
}

}  // namespace

bool op::Constant::operator==(const Constant& other) const {
  return value.index() == other.value.index() && bits_of(value) == bits_of(other.value) &&
         size_of == other.size_of;
}

NodeId Graph::add(Operation operation, std::vector<NodeId> operands, Type given) {
  for (const NodeId operand : operands) ensure(operand.index() < size(), "an operand is a node of the graph");
  Node node{.operation = std::move(operation), .operands = std::move(operands), .span = span};
  try {
    node.type = infer_type(*this, node.operation, node.operands, given);
    check_limits(*this, node);
  } catch (Error& error) {
    error.diagnostic.span = span;
    throw;
  }

  if (2 * size() >= by_hash_.size()) grow_index();
  const std::uint32_t hash = NodeHash(node).value();
  std::size_t slot = hash & (by_hash_.size() - 1);
  for (; by_hash_[slot].node.valid(); slot = (slot + 1) & (by_hash_.size() - 1)) {
    if (by_hash_[slot].hash != hash) continue;
    const Node& other = (*this)[by_hash_[slot].node];
    if (other.operands == node.operands && other.type == node.type && other.operation == node.operation) {
      return by_hash_[slot].node;
    }
  }

  const NodeId id(size());
  node.free = free_regions(*this, node);
  if (const auto* carried = node.as<op::Carried>())
    regions_.at(carried->region.index()).carried.push_back(id);
  nodes_.push_back(std::move(node));
  by_hash_[slot] = {hash, id};
  return id;
}

void Graph::grow_index() {
  constexpr std::size_t kFewestSlots = 64;
  std::vector<Slot> grown(std::max(2 * by_hash_.size(), kFewestSlots));
  for (const Slot& entry : by_hash_) {
    if (!entry.node.valid()) continue;
    std::size_t slot = entry.hash & (grown.size() - 1);
    while (grown[slot].node.valid()) slot = (slot + 1) & (grown.size() - 1);
    grown[slot] = entry;
  }
  by_hash_ = std::move(grown);
}

NodeId Graph::with_operands(NodeId node, std::vector<NodeId> operands) {
  const Node& old = (*this)[node];
  if (operands == old.operands) return node;
  return add(old.operation, std::move(operands), old.type);
}

RegionId Graph::new_region(AxisId axis) {
  regions_.push_back({.axis = axis});
  return RegionId(regions_.size() - 1);
}

NodeId Graph::whole(std::int64_t value) { return add(op::Constant{value}); }

NodeId Graph::size(SizeId formula) {
  return axes.sizes.is_constant(formula) ? whole(axes.sizes.most(formula)) : add(op::Size{formula});
}

NodeId Graph::size_of(const AxisSet& of) {
  return axes.varies(of) ? add(op::Size{axes.formula(of), of}) : add(op::Constant{axes.volume(of), of});
}

NodeId Graph::real(double value) { return add(op::Constant{value}); }

NodeId Graph::map(ScalarOp op, std::vector<NodeId> operands) { return add(op::Map{op}, std::move(operands)); }

NodeId Graph::as_real(NodeId x) {
  return (*this)[x].type.element == Element::Whole ? map(ScalarOp::ToReal, {x}) : x;
}

NodeId Graph::reduce(ScalarOp op, NodeId x, const AxisSet& over) {
  return over.empty() ? x : add(op::Reduce{op, over}, {x});
}

NodeId Graph::contract(NodeId a, NodeId b, const AxisSet& over) { return add(op::Contract{over}, {a, b}); }

NodeId Graph::result(NodeId several, int index) { return add(op::Result{index}, {several}); }

std::vector<NodeId> Graph::gradients(NodeId scalar, std::vector<NodeId> targets) {
  std::vector<NodeId> operands = targets;
  operands.insert(operands.begin(), scalar);
  const NodeId all = targets.empty() ? NodeId() : add(op::Gradient{}, std::move(operands));
  for (int index = 0; NodeId & target : targets) target = result(all, index++);
  return targets;
}

NodeId Graph::variable(NodeId x) { return add(op::Variable{variables_++}, {x}); }

NodeId Graph::view(NodeId source, std::vector<IndexMap::Entry> changed, AxisSet result, NodeId fill) {
  IndexMap map{std::move(changed)};
  AxisSet passed = axes_of(source);
  for (const IndexMap::Entry& entry : map.entries) passed.erase(entry.source);
  for (const AxisId axis : passed) map.entries.push_back({axis, {.terms = {{axis}}}});
  std::ranges::sort(map.entries, {}, &IndexMap::Entry::source);

  std::vector<NodeId> operands = {source};
  if (fill.valid() && reads_outside(map, axes)) operands.push_back(fill);
  return add(op::View{std::move(map)}, std::move(operands), {std::move(result)});
}

NodeId Graph::broadcast(NodeId x, const AxisSet& result) {
  return axes_of(x).includes(result) ? x : view(x, {}, axes_of(x) | result);
}

NodeId Graph::rename(NodeId x, const std::vector<std::pair<AxisId, AxisId>>& from_to) {
  std::vector<IndexMap::Entry> changed;
  AxisSet result = axes_of(x);
  for (const auto& [from, to] : from_to) {
    changed.push_back({from, {.terms = {{to}}}});
    result.erase(from);
  }
  for (const auto& renaming : from_to) result.insert(renaming.second);
  return view(x, std::move(changed), std::move(result));
}

// Operands are older than their users, so taking the youngest first meets each node once. Those waiting are
// bits in a sparse set of words, so that a small question about a large graph is cheap, and a large one
// quick.
std::vector<NodeId> Graph::reachable(std::span<const NodeId> roots,
                                     const std::function<bool(NodeId)>& enter) const {
  constexpr std::size_t kBits = 64;
  std::map<std::size_t, std::uint64_t, std::greater<>> waiting;
  const auto wait = [&](NodeId node) {
    waiting[node.index() / kBits] |= std::uint64_t{1} << node.index() % kBits;
  };
  std::ranges::for_each(roots, wait);
  std::vector<NodeId> found;
  for (auto& [word, bits] : waiting) {
    for (; bits != 0; bits ^= std::bit_floor(bits)) {
      const NodeId node(word * kBits + std::bit_width(bits) - 1);
      if (enter && !enter(node)) continue;
      found.push_back(node);
      std::ranges::for_each((*this)[node].operands, wait);
    }
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace rosetta
