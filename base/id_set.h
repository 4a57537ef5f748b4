#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <vector>

namespace rosetta {

// A small sorted set. `|`, `&` and `-` are union, intersection and difference.
template <typename T>
class IdSet {
 public:
  IdSet() = default;
  IdSet(std::initializer_list<T> items) : IdSet(std::vector<T>(items)) {}
  explicit IdSet(std::vector<T> items) : items_(std::move(items)) {
    std::sort(items_.begin(), items_.end());
    items_.erase(std::unique(items_.begin(), items_.end()), items_.end());
  }

  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] const std::vector<T>& items() const { return items_; }
  [[nodiscard]] bool contains(T item) const { return std::binary_search(begin(), end(), item); }
  [[nodiscard]] bool includes(const IdSet& other) const {
    return std::includes(begin(), end(), other.begin(), other.end());
  }

  void insert(T item) {
    if (!contains(item)) items_.insert(std::lower_bound(items_.begin(), items_.end(), item), item);
  }
  void erase(T item) { std::erase(items_, item); }

  friend IdSet operator|(const IdSet& a, const IdSet& b) {
    IdSet result;
    std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result.items_));
    return result;
  }
  friend IdSet operator&(const IdSet& a, const IdSet& b) {
    IdSet result;
    std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result.items_));
    return result;
  }
  friend IdSet operator-(const IdSet& a, const IdSet& b) {
    IdSet result;
    std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result.items_));
    return result;
  }
  friend bool operator==(const IdSet&, const IdSet&) = default;

 private:
  std::vector<T> items_;
};

}  // namespace rosetta
