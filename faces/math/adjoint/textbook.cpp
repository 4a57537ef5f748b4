#include "faces/math/adjoint/textbook.h"

#include <algorithm>
#include <utility>

#include "ir/edit/pattern.h"
#include "ir/edit/views.h"
#include "ir/index_map.h"

namespace rosetta::math::adjoint {
namespace {

using namespace edit;
using enum ScalarOp;

bool have_one_root(const Graph& graph, AxisId a, AxisId b) {
  return without_primes(graph.axes[a].name) == without_primes(graph.axes[b].name);
}

// Whether the ledger lets `ρ` make the change, or did in a call. No other `≅` between single axes is
// harmless.
bool is_in_ledger(const Graph& graph, const record::Record& record, const IndexMap::Entry& change) {
  const AxisOrder to = factors_of(change.index);
  const record::LedgerEntry* entry = record.entry(change.source);
  if (to.size() != 1) return entry != nullptr && std::ranges::count(entry->products, to) > 0;
  const auto leads = [&](const record::LedgerEntry* from, AxisId other) {
    return from != nullptr && (from->own || std::ranges::count(from->congruent, other) > 0);
  };
  return have_one_root(graph, change.source, to[0]) || leads(entry, to[0]) ||
         leads(record.entry(to[0]), change.source);
}

// Whether `⧉` accepts the window: it uses its source up, and none starts past the end.
bool is_window(const AxisTable& axes, const IndexMap::Entry& change) {
  const std::vector<Affine::Term>& terms = change.index.terms;
  if (terms.size() != 2 || terms[0].stride < 1 || terms[1].stride < 1) return false;
  const std::int64_t next = change.index.offset + terms[0].stride * axes.size(terms[0].axis);
  return next + terms[1].stride * (axes.size(terms[1].axis) - 1) >= axes.size(change.source) &&
         next - terms[0].stride < axes.size(change.source);
}

class Textbook {
 public:
  Textbook(Program& program, const record::Record& record, const Outcomes& outcomes)
      : graph_(program.graph), record_(record), outcomes_(outcomes), constants_(program) {}

  NodeId rewritten(NodeId node, Nodes operands) {
    old_ = &graph_[node];
    id_ = graph_.with_operands(node, operands);
    operands_ = std::move(operands);
    const NodeId made = std::visit([this](const auto& kind) { return rule(kind); }, old_->operation);
    return made == id_ ? made : conformed(graph_, made, old_->type);
  }

 private:
  NodeId rule(const auto&) { return id_; }

  NodeId rule(const op::Live& live) {
    return graph_.map(Less, {graph_.add(op::Coordinate{live.axis}), operands_[0]});
  }

  NodeId rule(const op::Map& map) {
    static const Equations kEquations = {
        {"one_plus_erf X", "1 + erf X"},
        {"tanh_slope X", "1 − (tanh X)²"},
        {"((A = B) where (G, 0)) − G × P", "−G × (P − (A = B))"},
        {"((A = B) where (¯1, 0)) + P", "P − (A = B)"},
    };
    static const Equations kWithoutNaN = {{"(A ≤ B) where (0, G)", "(A > B) where (G, 0)"},
                                          {"(A < B) where (0, G)", "(A ≥ B) where (G, 0)"},
                                          {"C ∨ A ≠ A", "C ≠ 0"}};
    if (map.op == Chain || map.op == ChainBoth || map.op == ChainDivide) return chain(map.op);
    if (map.op == NotEqual && constants_.of(operands_[1]) == 0.0 && is_truth(operands_[0]))
      return operands_[0];
    if (old_->type.element != Element::Real && map.op != Or) return id_;
    const Node& test = graph_[old_->operands[map.op == Or ? 1 : 0]];
    const bool is_ordered = !is_map(test, Or) && std::ranges::all_of(test.operands, [&](NodeId x) {
      return outcomes_.is_never_nan(x);
    });
    NodeId found = kEquations.apply(graph_, constants_, id_);
    if (!found.valid() && is_ordered) found = kWithoutNaN.apply(graph_, constants_, id_);
    return !found.valid() ? id_ : map.op == Or ? is_true(operands_[0]) : found;
  }

  NodeId chain(ScalarOp op) {
    const Nodes& old = old_->operands;
    NodeId made =
        graph_.map(op == ChainDivide ? Divide : Multiply, {graph_.as_real(operands_[0]), operands_[1]});
    const bool is_safe = op != ChainDivide ? outcomes_.is_finite(old[1])
                                           : !outcomes_.may_be_zero(old[1]) && !outcomes_.may_be_nan(old[1]);
    if (op == ChainBoth && outcomes_.may_be_zero(old[1]) && !outcomes_.is_finite(old[0]))
      made = unless_zero(operands_[1], made);
    return is_safe || !outcomes_.may_be_zero(old[0]) ? made : unless_zero(operands_[0], made);
  }

  NodeId unless_zero(NodeId x, NodeId value) {
    return graph_.map(Where, {is_true(x), value, graph_.real(0)});
  }
  [[nodiscard]] bool is_truth(NodeId x) const {
    const auto* map = graph_[x].as<op::Map>();
    return map != nullptr && is_comparison(map->op);
  }
  NodeId is_true(NodeId x) { return is_truth(x) ? x : graph_.map(NotEqual, {x, graph_.whole(0)}); }

  NodeId rule(const op::View& view) {
    if (form_of(graph_, record_, graph_[id_]) != ViewForm::Other) return unrepeated(graph_, id_);
    return indexed(operands_[0], view.map, operands_.size() > 1 ? operands_[1] : NodeId());
  }

  NodeId indexed(NodeId source, const IndexMap& map, NodeId fill) {
    op::Gather gather;
    Nodes operands = {source};
    NodeId inside;
    for (const IndexMap::Entry& change : changes_of(map)) {
      NodeId index = index_of(change);
      if (fill.valid() && reads_outside(change, graph_.axes)) {
        const NodeId last = graph_.map(Subtract, {graph_.size_of({change.source}), graph_.whole(1)});
        const NodeId nearest = graph_.map(Max, {graph_.whole(0), graph_.map(Min, {index, last})});
        inside = joined(And, inside, graph_.map(Equal, {std::exchange(index, nearest), nearest}));
      }
      gather.axes.push_back(change.source);
      operands.push_back(index);
    }
    const NodeId read = graph_.add(gather, operands);
    return inside.valid() ? graph_.map(Where, {inside, read, fill}) : read;
  }

  NodeId index_of(const IndexMap::Entry& change) {
    NodeId index;
    for (const auto& [axis, stride] : change.index.terms) {
      const NodeId coordinate = graph_.add(op::Coordinate{axis});
      index = joined(Add, index,
                     stride == 1 ? coordinate : graph_.map(Multiply, {graph_.whole(stride), coordinate}));
    }
    const std::int64_t offset = change.index.offset;
    if (!index.valid() || offset == 0) return index.valid() ? index : graph_.whole(offset);
    const record::LedgerEntry* entry = record_.entry(change.source);
    const bool is_size = entry != nullptr && !entry->sum.empty() && graph_.axes.size(entry->sum[0]) == offset;
    return graph_.map(offset < 0 ? Subtract : Add,
                      {index, is_size ? graph_.size_of({entry->sum[0]}) : graph_.whole(std::abs(offset))});
  }

  NodeId rule(const op::Spread& spread) {
    const auto is_fused = [&](const IndexMap::Entry& change) {
      const AxisOrder factors = factors_of(change.index);
      const auto is_whole = [&](AxisId factor) { return have_one_root(graph_, factor, change.source); };
      return factors.size() > 1 ? std::ranges::none_of(factors, is_whole)
                                : factors.size() == 1 && is_in_ledger(graph_, record_, change);
    };
    const std::vector<IndexMap::Entry> changes = changes_of(spread.map);
    if (only_moves(graph_, *old_) && std::ranges::all_of(changes, is_fused)) return id_;
    if (const NodeId convolved = convolution(spread.map); convolved.valid()) return convolved;
    AxisOrder axes;
    Nodes indices;
    for (const IndexMap::Entry& change : changes) {
      axes.push_back(change.source);
      indices.push_back(index_of(change));
    }
    return summed_into(axes, indices, 0);
  }

  // ∑ₖ δY_{t−k} Wₖ, where δY × W is spread back over windows. If they have a stride, δY and W change places.
  // No valid id for anything else. The kernel meets zeros past the ends, so it must be finite.
  NodeId convolution(const IndexMap& map) {
    const Node& product = graph_[operands_[0]];
    const Nodes& old = graph_[old_->operands[0]].operands;
    const auto* contract = product.as<op::Contract>();
    if ((contract == nullptr && !is_map(product, Multiply)) || old.size() != 2 ||
        has_formula(map, graph_.axes))
      return {};
    for (const int side : {0, 1}) {
      const NodeId kernel = unrepeated(graph_, product.operands[1 - side]);
      AxisSet summed = contract != nullptr ? contract->axes : AxisSet();
      const NodeId windows = windows_back(unrepeated(graph_, product.operands[side]), kernel, map, summed);
      if (!windows.valid() || !outcomes_.is_finite(old[1 - side])) continue;
      const NodeId sum = graph_.contract(windows, kernel, summed);
      return graph_.reduce(Add, sum, graph_.axes_of(sum) - old_->type.axes);
    }
    return {};
  }

  // The adjoint at t − k, for each of the map's t = y + k. The kernel's axes are added to `summed`.
  NodeId windows_back(NodeId adjoint, NodeId kernel, const IndexMap& map, AxisSet& summed) {
    const AxisSet has = graph_.axes_of(adjoint);
    const AxisSet others = graph_.axes_of(kernel);
    if (!(has & others).includes(summed) || !(has | others).includes(graph_.axes_of(operands_[0]))) return {};
    std::vector<IndexMap::Entry> back;
    AxisSet positions;
    AxisSet sources;
    AxisSet kernels;
    for (const auto& [source, index] : changes_of(map)) {
      if (index.terms.size() != 2) return {};
      const auto [y, step] = index.terms[has.contains(index.terms[0].axis) ? 0 : 1];
      const auto [k, dilation] = index.terms[has.contains(index.terms[0].axis) ? 1 : 0];
      if (step != 1 || !(has - others).contains(y) || !(others - has).contains(k) ||
          (source != y && (has | others).contains(source)) || summed.contains(source))
        return {};
      const std::int64_t reach = dilation * (graph_.axes.size(k) - 1);
      back.push_back({y, {.terms = {{source}, {k, dilation}}, .offset = -index.offset - reach}});
      positions.insert(y), sources.insert(source), kernels.insert(k);
    }
    if (back.empty() || positions.size() + kernels.size() != 2 * back.size()) return {};
    NodeId windows =
        graph_.view(graph_.as_real(adjoint), back, (has - positions) | sources | kernels, graph_.real(0));
    if (form_of(graph_, record_, graph_[windows]) != ViewForm::Window) return {};
    for (const AxisId axis : kernels) windows = reversed(graph_, windows, axis);
    summed = summed | kernels;
    return windows;
  }

  NodeId rule(const op::Scatter& scatter) {
    const Nodes indices(operands_.begin() + 2, operands_.end());
    const bool is_first = constants_.of(operands_[0]) == 0.0;
    if (indices.size() == 1 && is_mirror(graph_, indices[0], scatter.axes[0]))
      return joined(Add, is_first ? NodeId() : operands_[0],
                    graph_.add(op::Gather{scatter.axes}, {operands_[1], indices[0]}));
    if (is_in_groups(scatter)) {
      const NodeId values =
          conformed(graph_, operands_[1], {graph_.axes_of(operands_[1]), old_->type.element});
      Nodes operands = {graph_.broadcast(graph_.whole(0), old_->type.axes), values};
      operands.insert(operands.end(), indices.begin(), indices.end());
      return joined(Add, is_first ? NodeId() : operands_[0], graph_.add(scatter, operands));
    }
    if (!std::ranges::all_of(indices, [&](NodeId index) { return graph_.axes_of(index).empty(); }))
      return joined(Add, is_first ? NodeId() : operands_[0], summed_into(scatter.axes, indices, 1));
    Nodes read = indices;
    read.insert(read.begin(), operands_[0]);
    if (!is_first) operands_[1] = graph_.map(Add, {graph_.add(op::Gather{scatter.axes}, read), operands_[1]});
    return graph_.add(op::Update{scatter.axes}, operands_);
  }

  // `+/[edge → node=I]` needs an axis to reduce, and a name for each.
  [[nodiscard]] bool is_in_groups(const op::Scatter& scatter) const {
    const AxisSet reduced = graph_.axes_of(operands_[1]) - (old_->type.axes - AxisSet(scatter.axes));
    const auto is_unnamed = [&](AxisId axis) { return graph_.axes[axis].name == kUnnamedAxis; };
    return !reduced.empty() && std::ranges::none_of(reduced | AxisSet(scatter.axes), is_unnamed);
  }

  // Each element of an operand, added at its indices along the axes.
  NodeId summed_into(const AxisOrder& axes, const Nodes& indices, std::size_t operand) {
    NodeId sum = operands_[operand];
    const AxisSet kept = old_->type.axes - AxisSet(axes);
    std::vector<std::pair<AxisId, AxisId>> renamed;
    AxisSet result = kept;
    for (std::size_t at = 0; at < axes.size(); ++at) {
      const bool clashes = graph_.axes_of(operands_[operand]).contains(axes[at]);
      const AxisId axis =
          clashes ? renamed.emplace_back(graph_.axes.twin(axes[at]), axes[at]).first : axes[at];
      result.insert(axis);
      AxisSet later = result;
      for (const NodeId index : std::span(indices).subspan(at + 1)) later = later | graph_.axes_of(index);
      const NodeId hit = graph_.map(Equal, {graph_.add(op::Coordinate{axis}), indices[at]});
      const AxisSet over = graph_.axes_of(indices[at]) - later;
      sum = outcomes_.is_finite(old_->operands[operand]) ? graph_.contract(hit, sum, over)
                                                         : graph_.reduce(Add, unless_zero(hit, sum), over);
    }
    sum = graph_.reduce(Add, sum, graph_.axes_of(sum) - result);
    return renamed.empty() ? sum : graph_.rename(sum, renamed);
  }

  // Parts that are neither a `stack` nor the ledger's `join` are chosen by their coordinates.
  NodeId rule(const op::Concatenate& kind) {
    const record::LedgerEntry* entry = record_.entry(kind.axis);
    if (std::ranges::none_of(kind.along, &AxisId::valid) || (entry != nullptr && entry->sum == kind.along))
      return id_;
    NodeId made;
    std::int64_t start = 0;
    for (std::size_t part = 0; part < operands_.size(); ++part) {
      const AxisId along = kind.along[part];
      const IndexMap map{{{along, {.terms = {{kind.axis}}, .offset = -start}}}};
      const NodeId placed = along.valid() ? indexed(operands_[part], map, graph_.real(0)) : operands_[part];
      const NodeId is_past =
          graph_.map(LessEqual, {graph_.whole(start), graph_.add(op::Coordinate{kind.axis})});
      made = made.valid() ? graph_.map(Where, {is_past, placed, made}) : placed;
      start += along.valid() ? graph_.axes.size(along) : 1;
    }
    return made;
  }

  NodeId joined(ScalarOp op, NodeId first, NodeId next) {
    return first.valid() ? graph_.map(op, {first, next}) : next;
  }

  Graph& graph_;
  const record::Record& record_;
  const Outcomes& outcomes_;
  Constants constants_;
  const Node* old_ = nullptr;  // the node in hand, as the outcomes know it
  NodeId id_;                  // and on its new operands
  Nodes operands_;
};

}  // namespace

void write_as_textbook(Program& program, const record::Record& record, const Outcomes& outcomes) {
  Textbook textbook(program, record, outcomes);
  rewrite(program,
          [&](NodeId node, Nodes operands) { return textbook.rewritten(node, std::move(operands)); });
}

ViewForm form_of(const Graph& graph, const record::Record& record, const Node& view) {
  const IndexMap& map = view.as<op::View>()->map;
  const std::vector<IndexMap::Entry> changes = changes_of(map);
  const auto all = [&](const auto& test) { return std::ranges::all_of(changes, test); };
  if (changes.empty()) return ViewForm::Repeat;
  if (is_one_to_one(map, graph.axes) && all([](const auto& change) { return !change.index.terms.empty(); })) {
    if (map.entries.size() == 1 && graph.axes[changes[0].source].name == kUnnamedAxis &&
        graph.axes[changes[0].index.terms[0].axis].name != kUnnamedAxis) {
      return ViewForm::Declaration;
    }
    if (all([&](const auto& change) { return is_in_ledger(graph, record, change); })) return ViewForm::Rename;
  }
  const auto is_reversed = [&](const IndexMap::Entry& change) {
    return change.index == Affine{{{change.source, -1}}, graph.axes.size(change.source) - 1};
  };
  if (all(is_reversed)) return ViewForm::Reverse;
  const bool are_distinct = axes_read(map).size() == map.entries.size() + changes.size();
  return are_distinct && all([&](const auto& change) { return is_window(graph.axes, change); })
             ? ViewForm::Window
             : ViewForm::Other;
}

bool is_mirror(const Graph& graph, NodeId index, AxisId axis) {
  if (!is_map(graph[index], Subtract) ||
      graph[graph[index].operands[1]].operation != Operation(op::Coordinate{axis}))
    return false;
  const Node& last = graph[graph[index].operands[0]];
  const auto* size = is_map(last, Subtract) ? graph[last.operands[0]].as<op::Size>() : nullptr;
  return size != nullptr && size->formula == graph.axes[axis].formula &&
         graph[last.operands[1]].operation == Operation(op::Constant{std::int64_t{1}});
}

std::vector<IndexMap::Entry> changes_of(const IndexMap& map) {
  std::vector<IndexMap::Entry> changes = map.entries;
  std::erase_if(changes,
                [](const IndexMap::Entry& entry) { return plain_axis(entry.index) == entry.source; });
  return changes;
}

AxisOrder factors_of(Affine index) {
  std::ranges::stable_sort(index.terms, std::greater(), &Affine::Term::stride);
  AxisOrder factors;
  for (const Affine::Term& term : index.terms) factors.push_back(term.axis);
  return factors;
}

std::string without_primes(std::string name) {
  constexpr std::string_view kPrime = "′";
  for (std::size_t at = name.find(kPrime); at != std::string::npos; at = name.find(kPrime))
    name.erase(at, kPrime.size());
  return name;
}

}  // namespace rosetta::math::adjoint
