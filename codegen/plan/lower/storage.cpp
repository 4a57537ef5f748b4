#include "codegen/plan/lower/storage.h"

#include <algorithm>
#include <map>
#include <utility>

namespace rosetta::plan {
namespace {

constexpr double kStoreCost = 4.5;             // in the units of ScalarOpInfo::cost
constexpr double kLargestExpansion = 1 << 27;  // elements of an outer product that may be stored by choice
constexpr int kDeepestExpression = 96;  // keeps nests small, and the recursion that builds them shallow
constexpr std::size_t kMostCopies = 12;
constexpr double kLargestWidening = 1 << 18;  // elements of narrow data that may be stored wide by choice…
constexpr double kCheapWidening = 8;          // …unless each costs more than this

class Chooser {
 public:
  explicit Chooser(const Program& program)
      : program_(program),
        graph_(program.graph),
        nodes_(graph_.reachable(program.roots())),
        facts_(graph_.size()),
        storage_(graph_.size(), Storage::Inline) {}

  std::vector<Storage> run() {
    for (const NodeId id : nodes_) learn(id);
    for (const Output& output : program_.outputs) use_whole(output.node, output.node);
    for (auto id = nodes_.rbegin(); id != nodes_.rend(); ++id) decide(*id);
    return std::move(storage_);
  }

 private:
  // One copy of a node's code: the nest that it is in, hashed with the views through which that reads it.
  using Copy = std::size_t;

  struct Facts {
    double cost = 0;       // of one element, were everything that can be inline
    double source = 1;     // elements in the largest array that it reads
    double narrow = 0;     // elements in the largest of those that is narrower than its values
    bool affine = false;   // mere index arithmetic
    bool updated = false;  // a later value takes over its buffer
    bool wanted = false;   // it ends up in a buffer anyway
    int users = 0;
    int sparse_users = 0;  // of a Scatter, those that gather what it scattered
    int depth = 0;
    std::map<Copy, double> evaluations;
  };

  Facts& facts(NodeId id) { return facts_[id.index()]; }
  double volume(const AxisSet& axes) const { return static_cast<double>(graph_.axes.volume(axes)); }
  double trips(const Node& node) const {
    double product = 1;
    for (const RegionId region : node.free) product *= volume({graph_.region_axis(region)});
    return product;
  }

  static bool is_alias(const Node& node) { return node.is<op::Enter>() || node.is<op::Crop>(); }
  static bool can_inline(const Node& node) {
    if (node.is<op::View>()) return node.operands.size() == 1;
    return node.is<op::Map>() || node.is<op::Gather>() || node.is<op::CheckIndex>() || is_alias(node);
  }
  static bool is_leaf(const Node& node) {
    return node.is<op::Constant>() || node.is<op::Size>() || node.is<op::Coordinate>() ||
           node.is<op::Position>() || node.is<op::Stream>();
  }

  bool is_index_arithmetic(const Node& node, ScalarOp op) {
    if (!std::ranges::all_of(node.operands, [&](NodeId operand) { return facts(operand).affine; }))
      return false;
    const bool scaled = op == ScalarOp::Multiply && (graph_[node.operands[0]].is<op::Constant>() ||
                                                     graph_[node.operands[1]].is<op::Constant>());
    return scaled || op == ScalarOp::Add || op == ScalarOp::Subtract || op == ScalarOp::Negate;
  }

  bool gathers_what_was_scattered(const Node& node) const {
    if (!node.is<op::Gather>()) return false;
    const Node& source = graph_[node.operands[0]];
    return source.is<op::Scatter>() && source.as<op::Scatter>()->axes == node.as<op::Gather>()->axes &&
           std::equal(node.operands.begin() + 1, node.operands.end(), source.operands.begin() + 2);
  }

  void learn(NodeId id) {
    const Node& node = graph_[id];
    Facts& known = facts(id);
    for (const NodeId operand : node.operands) ++facts(operand).users;
    if (node.is<op::Update>() || node.is<op::Scatter>()) facts(node.operands[0]).updated = true;
    if (gathers_what_was_scattered(node)) ++facts(node.operands[0]).sparse_users;
    if (is_leaf(node)) {
      known.affine = node.type.element == Element::Whole && !node.is<op::Stream>();
      return;
    }
    if (!can_inline(node)) {
      known.cost = 1;
      known.source = volume(node.type.axes);
      const auto* input = node.as<op::Input>();
      if (input && program_.inputs[input->input.index()].dtype != program_.dtype(node.type.element))
        known.narrow = known.source;
      return;
    }
    bool all_affine = true;
    for (const NodeId operand : IdSet<NodeId>(node.operands)) {
      // A scalar is worked out once, outside the loops.
      const bool hoisted = graph_.axes_of(operand).empty() && !node.type.axes.empty();
      // Nor does a much smaller operand cost more than a load, since it is stored if it would.
      const bool repeated =
          4 * volume(graph_.axes_of(operand)) <= volume(node.type.axes) && !node.is<op::View>();
      if (!hoisted) known.cost += repeated ? std::min(facts(operand).cost, 0.5) : facts(operand).cost;
      known.source = std::max(known.source, facts(operand).source);
      known.narrow = std::max(known.narrow, std::min(facts(operand).narrow, volume(node.type.axes)));
      all_affine = all_affine && facts(operand).affine;
    }
    if (const auto* map = node.as<op::Map>()) {
      known.affine = is_index_arithmetic(node, map->op);
      if (!known.affine && !(all_affine && is_comparison(map->op))) known.cost += info(map->op).cost;
    }
    if (node.is<op::View>()) known.affine = all_affine;
    if (is_alias(node)) known.affine = facts(node.operands[0]).affine;
    if (node.is<op::CheckIndex>() || (node.is<op::Gather>() && !is_slice(node))) known.cost += 3;
    known.cost = std::min(known.cost, 1e6);
  }

  bool is_slice(const Node& node) const {
    if (node.is<op::View>() || is_alias(node)) return true;
    return node.is<op::Gather>() && std::all_of(node.operands.begin() + 1, node.operands.end(),
                                                [&](NodeId index) { return graph_.axes_of(index).empty(); });
  }

  void use(NodeId operand, Copy copy, double evaluations, int depth) {
    Facts& known = facts(operand);
    known.depth = std::max(known.depth, depth);
    if (!can_inline(graph_[operand])) return;
    double& count = known.evaluations[copy];
    count = std::max(count, evaluations);
  }

  // The value is about to fill a buffer of its own shape, which an element-wise result can simply take over.
  void use_whole(NodeId value, NodeId user) {
    const Node& node = graph_[value];
    facts(value).wanted = node.is<op::Map>();
    use(value, user.index(), volume(node.type.axes) * trips(node), 0);
  }

  bool worth_storing(NodeId id) {
    const Node& node = graph_[id];
    const Facts& known = facts(id);
    const double elements = volume(node.type.axes);
    if (known.wanted) return true;
    // A slice that is read late would keep the old array alive, and force its update to copy.
    const bool reads_part = node.is<op::Gather>() || node.is<op::View>();
    if (reads_part && facts(node.operands[0]).updated &&
        elements < volume(graph_.axes_of(node.operands[0]))) {
      return true;
    }
    const bool expands = elements > kLargestExpansion && elements > known.source;
    if (known.depth > (expands ? 8 : 1) * kDeepestExpression) return true;
    if (expands || known.cost == 0 || is_slice(node)) return false;
    if (node.free.empty() && known.narrow > kLargestWidening && known.cost <= kCheapWidening &&
        known.narrow >= known.source)
      return false;
    if (known.evaluations.size() > kMostCopies) return true;
    double evaluations = 0;
    for (const auto& [copy, count] : known.evaluations) evaluations += elements == 1 ? trips(node) : count;
    const double repeats = evaluations / (elements * trips(node)) - 1;
    return repeats * known.cost > (elements == 1 ? 8 : 1) * kStoreCost;
  }

  void decide(NodeId id) {
    const Node& node = graph_[id];
    if (is_leaf(node)) return;
    const bool inlined = can_inline(node) && !worth_storing(id);
    const std::map<Copy, double> evaluations = std::exchange(facts(id).evaluations, {});
    if (!inlined) {
      const bool is_sparse = facts(id).sparse_users == facts(id).users && node.is<op::Scatter>() &&
                             graph_[node.operands[0]].is<op::View>() && !is_output(id);
      if (storage_[id.index()] == Storage::Inline)
        storage_[id.index()] = is_sparse ? Storage::Sparse : Storage::Stored;
      use_operands(id);
      return;
    }
    for (std::size_t at = 0; at < node.operands.size(); ++at) {
      if (at == 1 && node.is<op::Crop>()) return use(node.operands[1], id.index(), trips(node), 0);
      const bool moved = at == 0 && (node.is<op::View>() || node.is<op::Gather>());
      for (const auto& [copy, count] : evaluations) {
        use(node.operands[at], moved ? copy * 0x9E3779B97F4A7C15 + id.index() + 1 : copy, count,
            facts(id).depth + 1);
      }
    }
  }

  // Tells the operands of a stored node how often its nest evaluates them.
  void use_operands(NodeId id) {
    const Node& node = graph_[id];
    if (const auto* loop = node.as<op::Loop>()) {
      for (std::size_t at = 0; at < node.operands.size(); ++at) {
        use_whole(node.operands[at], at < static_cast<std::size_t>(loop->slots) ? id : node.operands[at]);
      }
      return;
    }
    if (node.is<op::Spread>()) {
      const Node& x = graph_[node.operands[0]];
      const auto* reduce = x.as<op::Reduce>();
      const bool sum = x.is<op::Contract>() || (reduce && reduce->op == ScalarOp::Add);
      if (sum && facts(node.operands[0]).users == 1 && x.free == node.free && !is_output(node.operands[0])) {
        storage_[node.operands[0].index()] = Storage::Absorbed;
      }
    }
    AxisSet joint = node.type.axes;
    if (node.is<op::Contract>()) joint = graph_.axes_of(node.operands[0]) | graph_.axes_of(node.operands[1]);
    const bool shares_loops = node.is<op::Contract>() || can_inline(node);
    for (const NodeId operand : node.operands) {
      use(operand, id.index(), volume(shares_loops ? joint : graph_.axes_of(operand)) * trips(node), 0);
    }
  }

  bool is_output(NodeId id) const {
    return std::ranges::any_of(program_.outputs, [&](const Output& output) { return output.node == id; });
  }

  const Program& program_;
  const Graph& graph_;
  std::vector<NodeId> nodes_;
  std::vector<Facts> facts_;
  std::vector<Storage> storage_;
};

}  // namespace

std::vector<Storage> choose_storage(const Program& program) { return Chooser(program).run(); }

}  // namespace rosetta::plan
