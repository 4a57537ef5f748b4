#pragma once

#include <map>
#include <utility>
#include <vector>

#include "ir/program.h"
#include "ir/record.h"

namespace rosetta::cost {

using PlaceId = Id<struct PlaceTag>;

// A statement or a function, with the loops and calls that lead to it. The first is the whole program.
struct Place {
  PlaceId parent;
  Span span;  // of the statement, or of the function's definition
  bool is_function = false;
};

// Where each node of a checked graph was written. A node's own span names only the outermost call.
class Places {
 public:
  Places(const record::Record& record, const Graph& graph);

  [[nodiscard]] const Place& operator[](PlaceId place) const { return places_.at(place.index()); }
  [[nodiscard]] PlaceId of_checked(NodeId node) const { return of_nodes_.at(node.index()); }

  // Of a node whose span is a mark: see marks.h.
  [[nodiscard]] PlaceId of_mark(Span mark) const;
  // The statement, outside any call, that a mark stands for. A span that is no mark stays as it is.
  [[nodiscard]] Span source_of(Span mark) const;

 private:
  // The nodes that one call made, from `begin` and before `end`.
  struct Call {
    PlaceId place;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<NodeId> results;

    [[nodiscard]] bool made(NodeId node) const { return begin <= node.index() && node.index() < end; }
  };

  PlaceId within(PlaceId parent, Span span, bool is_function);
  PlaceId moved(PlaceId place, PlaceId from, PlaceId to);
  void claim(std::size_t end, PlaceId place);
  void visit(const std::vector<record::StatementId>& block, PlaceId parent);
  void visit_value(const record::Statement& statement, PlaceId place);
  void visit_call(record::ExprId id, Call call);
  void follow(const Call& first, const Call& later);

  const record::Record& record_;
  const Graph& graph_;
  std::vector<Place> places_;
  std::map<std::pair<PlaceId, Span>, PlaceId> children_;
  std::vector<PlaceId> of_nodes_;
  std::map<record::FunctionId, record::ExprId> recorded_at_;  // the call whose nodes its body has
  std::map<record::FunctionId, Call> first_calls_;
};

}  // namespace rosetta::cost
