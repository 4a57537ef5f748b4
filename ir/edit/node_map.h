#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <utility>

#include "ir/node.h"

namespace rosetta::edit {

// An ordered map that is quick for nodes that lie close together, as those of a slice of the graph do.
template <typename Value>
class NodeMap {
 public:
  Value& operator[](NodeId node) {
    Page& page = pages_[node.index() / kPage];
    page.present |= bit_of(node);
    return page.values[node.index() % kPage];
  }

  [[nodiscard]] bool empty() const { return pages_.empty(); }

  std::pair<NodeId, Value> take_youngest() {
    const auto last = std::prev(pages_.end());
    Page& page = last->second;
    const NodeId node(last->first * kPage + std::bit_width(page.present) - 1);
    std::pair<NodeId, Value> entry(node, std::exchange(page.values[node.index() % kPage], {}));
    page.present ^= bit_of(node);
    if (page.present == 0) pages_.erase(last);
    return entry;
  }

 private:
  static constexpr std::size_t kPage = 64;
  struct Page {
    std::uint64_t present = 0;
    std::array<Value, kPage> values;
  };

  static std::uint64_t bit_of(NodeId node) { return std::uint64_t{1} << node.index() % kPage; }

  std::map<std::size_t, Page> pages_;
};

}  // namespace rosetta::edit
