#include "faces/cost/places.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "faces/cost/marks.h"

namespace rosetta::cost {
namespace {

constexpr PlaceId kProgram(0);

std::size_t just_after(NodeId node) { return node.valid() ? node.index() + 1 : 0; }

}  // namespace

// The checker adds nodes as it goes, so a walk of the record in its order meets them in runs.
Places::Places(const record::Record& record, const Graph& graph)
    : record_(record), graph_(graph), places_(1) {
  for (std::size_t at = 0; at < record.exprs.size(); ++at) {
    if (record.exprs[at].kind == record::Kind::Call) recorded_at_.try_emplace(record.exprs[at].function, at);
  }
  visit(record.program, kProgram);
  claim(graph.size(), kProgram);
}

PlaceId Places::within(PlaceId parent, Span span, bool is_function) {
  const auto [child, is_new] = children_.try_emplace({parent, span}, places_.size());
  if (is_new) places_.push_back({parent, span, is_function});
  return child->second;
}

// What lies below `to` as `place` does below `from`.
PlaceId Places::moved(PlaceId place, PlaceId from, PlaceId to) {
  std::vector<Place> path;
  for (; place != from; place = path.back().parent) path.push_back((*this)[place]);
  for (const Place& step : std::views::reverse(path)) to = within(to, step.span, step.is_function);
  return to;
}

void Places::claim(std::size_t end, PlaceId place) {
  if (end > of_nodes_.size()) of_nodes_.resize(end, place);
}

void Places::visit(const std::vector<record::StatementId>& block, PlaceId parent) {
  for (const record::StatementId id : block) {
    const record::Statement& statement = record_[id];
    // A function with no braces has the span of its one statement.
    const bool has_place =
        record_.sources.contains(statement.span.file) && statement.span != (*this)[parent].span;
    const PlaceId place = has_place ? within(parent, statement.span, false) : parent;
    const bool is_loop = statement.kind == record::Statement::Kind::Loop;
    if (!is_loop) visit_value(statement, place);
    visit(statement.body, place);
    visit(statement.otherwise, place);
    if (is_loop) visit_value(statement, place);
    claim(just_after(statement.latest), place);
  }
}

void Places::visit_value(const record::Statement& statement, PlaceId place) {
  if (!statement.value.valid()) return;
  std::vector<record::ExprId> exprs = {statement.value};
  for (std::size_t next = 0; next < exprs.size(); ++next) {
    const std::vector<record::ExprId>& operands = record_[exprs[next]].operands;
    exprs.insert(exprs.end(), operands.begin(), operands.end());
  }
  std::ranges::sort(exprs);
  for (const record::ExprId id : exprs) {
    Call made{.place = place, .begin = of_nodes_.size()};
    record_[id].value.each_leaf([&](const record::Value& leaf) {
      made.results.push_back(leaf.node);
      made.end = std::max(made.end, just_after(std::min(leaf.node, statement.latest)));
    });
    if (record_[id].kind == record::Kind::Call) {
      visit_call(id, std::move(made));
    } else {
      claim(made.end, place);
    }
  }
}

void Places::visit_call(record::ExprId id, Call call) {
  const record::FunctionId function = record_[id].function;
  call.place = within(call.place, record_[function].span, true);
  const bool is_first = recorded_at_.at(function) == id;
  if (is_first) visit(record_[function].body, call.place);
  claim(call.end, call.place);
  if (is_first) {
    first_calls_.emplace(function, std::move(call));
  } else if (const auto first = first_calls_.find(function); first != first_calls_.end()) {
    follow(first->second, call);
  }
}

// The record has a body only for the first call with each signature. A later call makes the same nodes from
// other arguments, so the two are walked side by side, back from their results.
void Places::follow(const Call& first, const Call& later) {
  std::vector<std::pair<NodeId, NodeId>> pairs;
  const auto pair_off = [&](const std::vector<NodeId>& models, const std::vector<NodeId>& nodes) {
    if (models.size() != nodes.size()) return;
    for (std::size_t at = 0; at < nodes.size(); ++at) pairs.emplace_back(models[at], nodes[at]);
  };
  pair_off(first.results, later.results);
  std::unordered_set<NodeId> seen;
  while (!pairs.empty()) {
    const auto [model, node] = pairs.back();
    pairs.pop_back();
    if (!model.valid() || !later.made(node) || !seen.insert(node).second) continue;
    if (graph_[model].operation.index() != graph_[node].operation.index()) continue;
    if (first.made(model)) of_nodes_[node.index()] = moved(of_checked(model), first.place, later.place);
    pair_off(graph_[model].operands, graph_[node].operands);
  }
}

PlaceId Places::of_mark(Span mark) const {
  return marked_node(mark).valid() ? of_checked(marked_node(mark)) : kProgram;
}

Span Places::source_of(Span mark) const {
  if (mark.begin != mark.end) return mark;
  Span source = (*this)[of_mark(mark)].span;
  for (PlaceId place = of_mark(mark); place.valid(); place = (*this)[place].parent) {
    if ((*this)[place].is_function) source = (*this)[(*this)[place].parent].span;
  }
  return source;
}

}  // namespace rosetta::cost
