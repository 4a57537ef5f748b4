#include "faces/math/adjoint/products.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "ir/edit/constants.h"
#include "ir/edit/views.h"

namespace rosetta::math::adjoint {
namespace {

using namespace edit;
using enum ScalarOp;

// number × the factors above ÷ those below. Index 0 holds the constants, such as `√2`, and 1 the others.
struct Product {
  double number = 1;
  Nodes above[2];
  Nodes below[2];

  [[nodiscard]] std::size_t arrays() const { return above[1].size() + below[1].size(); }
};

class Tidier {
 public:
  Tidier(Program& program, const NodeTest& is_written, const NodeTest& is_unnamed_adjoint)
      : graph_(program.graph),
        constants_(program),
        is_written_(is_written),
        is_unnamed_adjoint_(is_unnamed_adjoint),
        readers_(graph_.size()),
        meets_(graph_.size()) {
    for (const NodeId id : std::views::reverse(graph_.reachable(program.roots()))) {
      for (const NodeId operand : IdSet<NodeId>(graph_[id].operands)) {
        ++readers_[operand.index()];
        if (graph_[id].is<op::Map>() &&
            !meets_[operand.index()].includes(meets_[id.index()] | graph_.axes_of(id)))
          meets_[operand.index()] = meets_[operand.index()] | meets_[id.index()] | graph_.axes_of(id);
      }
    }
  }

  NodeId tidied(NodeId id, const Nodes& operands) {
    const Node& node = graph_[id];
    NodeId made = graph_.with_operands(id, operands);
    if (is_written_(id)) {
      written_.insert(made);
      return made;
    }
    if (is_unnamed_adjoint_(id) &&
        (readers_[id.index()] == 1 || is_multiple(unrepeated(graph_, operands[0])))) {
      made = operands[0];
    } else if (node.type.element == Element::Real) {
      made = conformed(graph_, rule(id, made), node.type);
    }
    if (readers_[id.index()] > 1) shared_.insert(unrepeated(graph_, made));
    return made;
  }

 private:
  NodeId rule(NodeId old, NodeId id) {
    const Node& node = graph_[id];
    Product product;
    if (is_map(node, Multiply) || is_map(node, Divide) || is_map(node, Negate)) {
      add_factors(id, product, false);
      return built(product);
    }
    if (const auto* contract = node.as<op::Contract>()) {
      Nodes sides;
      for (const NodeId operand : node.operands) {
        Product side = factored(operand);
        product.number *= std::exchange(side.number, 1);
        std::ranges::move(std::exchange(side.above[0], {}), std::back_inserter(product.above[0]));
        std::ranges::move(std::exchange(side.below[0], {}), std::back_inserter(product.below[0]));
        sides.push_back(built(side));
      }
      return times(product, contracted(sides[0], sides[1], contract->axes));
    }
    if (is_reduction(node, Add)) return summed(old, node);
    if (!node.is<op::Map>()) return id;

    Nodes operands = node.operands;
    for (NodeId& operand : operands) operand = without_repeats(operand);
    const auto is_negated = [&](NodeId x) { return is_map(graph_[x], Negate) && !written_.contains(x); };
    if (is_map(node, Add) && is_negated(operands[0])) std::swap(operands[0], operands[1]);
    if ((is_map(node, Add) || is_map(node, Subtract)) && is_negated(operands[1]))
      return graph_.map(is_map(node, Add) ? Subtract : Add, {operands[0], graph_[operands[1]].operands[0]});
    if (const NodeId factored = is_map(node, Add) ? with_common_factor(operands) : NodeId(); factored.valid())
      return factored;
    const bool is_lowered = is_map(node, Subtract) && is_number(operands[0]) && is_number(operands[1]);
    return is_lowered ? graph_.real(constants_.of(id).value()) : graph_.with_operands(id, operands);
  }

  // The paths through a function of one array all start from the same adjoint.
  NodeId with_common_factor(const Nodes& terms) {
    Product a = factored(terms[0]);
    Product b = factored(terms[1]);
    if (a.above[1].empty() || b.above[1].empty() || a.above[1][0] != b.above[1][0] ||
        written_.contains(a.above[1][0]))
      return {};
    Product product{.above = {{}, {a.above[1][0]}}};
    for (Product* term : {&a, &b}) term->above[1].erase(term->above[1].begin());
    return times(product, graph_.map(Add, {built(a), built(b)}));
  }

  // A sum that goes on to meet its own axes stays one, since a contraction would have no virtual axes.
  NodeId summed(NodeId old, const Node& sum) {
    const AxisSet& over = sum.as<op::Reduce>()->axes;
    Product terms = factored(sum.operands[0]);
    Product outside{std::exchange(terms.number, 1),
                    {std::exchange(terms.above[0], {})},
                    {std::exchange(terms.below[0], {})}};
    Nodes& factors = terms.above[1];
    if ((meets_[old.index()] & over).empty() && factors.size() > 1 &&
        graph_.axes_of(factors.back()).includes(over)) {
      const NodeId last = factors.back();
      factors.pop_back();
      return times(outside, contracted(built(terms), last, over));
    }
    return times(outside, contracted(graph_.real(1), built(terms), over));
  }

  // The axes that one side only repeats along are summed in the other.
  NodeId contracted(NodeId a, NodeId b, const AxisSet& over) {
    const AxisSet both = over & graph_.axes_of(a) & graph_.axes_of(b);
    const AxisSet neither = over - graph_.axes_of(a) - graph_.axes_of(b);
    for (NodeId* side : {&a, &b}) *side = graph_.reduce(Add, *side, (over & graph_.axes_of(*side)) - both);
    Product product;
    if (!neither.empty()) product.above[0] = {graph_.size_of(neither)};
    for (const NodeId factor : both.empty() ? Nodes{a, b} : Nodes{graph_.contract(a, b, both)})
      add(factor, product, false);
    return built(product);
  }

  NodeId times(Product product, NodeId x) {
    add(x, product, false);
    return built(product);
  }

  Product factored(NodeId x) {
    Product product;
    add(x, product, false);
    return product;
  }

  void add(NodeId x, Product& product, bool is_below) {
    constexpr std::size_t kMostFactors = 8;
    x = without_repeats(x);
    const Node& node = graph_[x];
    if (is_number(x)) {
      product.number = is_below ? product.number / *constants_.of(x) : product.number * *constants_.of(x);
    } else if (is_product(x) && product.arrays() < kMostFactors && (!shared_.contains(x) || is_multiple(x)) &&
               (!is_below || constants_.of(x))) {
      add_factors(x, product, is_below);
    } else {
      const NodeId plain = is_map(node, ToReal) && !written_.contains(x) ? node.operands[0] : x;
      // A constant with axes cannot leave a sum over them.
      const bool is_scalar_constant = constants_.of(x) && graph_.axes_of(x).empty();
      (is_below ? product.below : product.above)[is_scalar_constant ? 0 : 1].push_back(plain);
    }
  }

  void add_factors(NodeId x, Product& product, bool is_below) {
    const Node& node = graph_[x];
    if (is_map(node, Negate)) product.number = -product.number;
    for (std::size_t at = 0; at < node.operands.size(); ++at)
      add(node.operands[at], product, is_below != (at == 1 && is_map(node, Divide)));
  }

  // √v twice is v.
  void pair_roots(Nodes& factors) const {
    for (auto root = factors.begin(); root != factors.end(); ++root) {
      const auto again = std::find(root + 1, factors.end(), *root);
      if (again == factors.end() || !is_map(graph_[*root], Sqrt)) continue;
      *root = graph_[*root].operands[0];
      factors.erase(again);
    }
  }

  NodeId built(Product product) {
    for (Nodes* factors : {product.above, product.above + 1, product.below, product.below + 1})
      pair_roots(*factors);
    Nodes& arrays = product.above[1];
    if (arrays.size() == 2 && written_.contains(arrays[1]) && !written_.contains(arrays[0]) &&
        (is_map(graph_[arrays[0]], Subtract) || is_map(graph_[arrays[0]], Divide))) {
      std::swap(arrays[0], arrays[1]);  // P × (…)
    }
    const double size = std::abs(product.number);
    const bool is_fraction = size < 0.5 && size > 0 && std::abs((1 / size) - std::round(1 / size)) < 1e-12;
    Nodes& numbered = (is_fraction ? product.below : product.above)[0];
    if (size != 1) numbered.insert(numbered.begin(), graph_.real(is_fraction ? std::round(1 / size) : size));
    if (product.above[0].empty()) {
      std::ranges::move(product.below[0], std::back_inserter(product.below[1]));
    } else {
      product.above[1].insert(product.above[1].begin(), quotient(product.above[0], product.below[0]));
    }
    const NodeId made = quotient(product.above[1], product.below[1]);
    return !(product.number < 0) ? made
           : is_number(made)     ? graph_.real(product.number)
                                 : graph_.map(Negate, {graph_.as_real(made)});
  }

  // As M reads `a × b × c ÷ d`. Divisors go one by one, since their product could overflow.
  NodeId quotient(const Nodes& above, const Nodes& below) {
    NodeId made = above.empty() ? graph_.real(1) : above.back();
    for (const NodeId factor : above | std::views::reverse | std::views::drop(1))
      made = graph_.map(Multiply,
                        {graph_[made].type.element == Element::Real ? factor : graph_.as_real(factor), made});
    for (const NodeId divisor : below) made = graph_.map(Divide, {made, divisor});
    return made;
  }

  NodeId without_repeats(NodeId x) {
    return written_.contains(x) && !constants_.of(x) ? x : unrepeated(graph_, x);
  }

  [[nodiscard]] bool is_number(NodeId x) const {
    const auto* constant = graph_[x].as<op::Constant>();
    return constant != nullptr && constant->size_of.empty();
  }

  // A mean is one factor.
  [[nodiscard]] bool is_product(NodeId x) const {
    const Node& node = graph_[x];
    if (written_.contains(x) || !(is_map(node, Multiply) || is_map(node, Divide) || is_map(node, Negate)))
      return false;
    return !is_map(node, Divide) || !is_reduction(graph_[node.operands[0]], Add) ||
           !graph_[node.operands[1]].is<op::Constant>();
  }

  [[nodiscard]] bool is_renaming(NodeId x) const {
    const auto* view = graph_[x].as<op::View>();
    return view != nullptr && !written_.contains(x) && is_one_to_one(view->map, graph_.axes) &&
           std::ranges::all_of(view->map.entries,
                               [](const auto& entry) { return plain_axis(entry.index).valid(); });
  }

  // Of a name, or of nothing.
  bool is_multiple(NodeId x) {
    if (is_renaming(x)) return is_multiple(graph_[x].operands[0]);
    if (constants_.of(x) || !is_product(x))
      return constants_.of(x) || written_.contains(x) || graph_[x].is<op::Variable>();
    Nodes arrays = graph_[x].operands;
    std::erase_if(arrays, [&](NodeId operand) { return constants_.of(operand).has_value(); });
    return arrays.size() == 1 && is_multiple(arrays[0]);
  }

  Graph& graph_;
  Constants constants_;
  const NodeTest& is_written_;
  const NodeTest& is_unnamed_adjoint_;
  std::vector<int> readers_;    // of each old node
  std::vector<AxisSet> meets_;  // the axes of the element-wise nodes that each old one feeds
  NodeSet written_;
  NodeSet shared_;
};

}  // namespace

void tidy_products(Program& program, const NodeTest& is_written, const NodeTest& is_unnamed_adjoint) {
  Tidier tidier(program, is_written, is_unnamed_adjoint);
  rewrite(program, [&](NodeId node, const Nodes& operands) { return tidier.tidied(node, operands); });
}

}  // namespace rosetta::math::adjoint
