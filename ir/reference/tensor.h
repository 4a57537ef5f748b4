#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "ir/node.h"
#include "runtime/array.h"

namespace rosetta::reference {

// A coordinate on every axis. A value's element at the point ignores the axes that the value lacks, which is
// all there is to broadcasting.
class Point {
 public:
  explicit Point(std::size_t axes) : coordinates_(axes) {}

  std::int64_t& operator[](AxisId axis) { return coordinates_[axis.index()]; }

  // Moves several coordinates at once for the length of one visit, so each may be computed from the others.
  class Detour {
   public:
    explicit Detour(Point& point) : point_(point), first_(point.detours_.size()) {}
    Detour(const Detour&) = delete;
    Detour& operator=(const Detour&) = delete;
    ~Detour() { point_.detours_.resize(first_); }

    void set(AxisId axis, std::int64_t coordinate) { point_.detours_.emplace_back(axis, coordinate); }
    auto visit(const auto& look) {
      exchange();
      const auto seen = look();
      exchange();
      return seen;
    }

   private:
    void exchange() {
      for (std::size_t move = first_; move < point_.detours_.size(); ++move) {
        auto& [axis, coordinate] = point_.detours_[move];
        std::swap(point_[axis], coordinate);
      }
    }

    Point& point_;
    std::size_t first_;
  };

 private:
  std::vector<std::int64_t> coordinates_;
  std::vector<std::pair<AxisId, std::int64_t>> detours_;
};

// Computes the element at the point.
using Formula = std::function<Scalar()>;

// The elements of one node: stored in an array, or else computed on demand.
class Tensor {
 public:
  Tensor(Array array, AxisOrder order) : array_(std::move(array)), order_(std::move(order)) {}
  explicit Tensor(Formula formula) : formula_(std::move(formula)) {}

  [[nodiscard]] Scalar at(Point& point) const { return formula_ ? formula_() : load(offset(point)); }
  [[nodiscard]] bool is_stored() const { return !formula_; }

  // The rest are for a stored tensor.
  [[nodiscard]] const Array& array() const { return array_; }

  [[nodiscard]] std::int64_t offset(Point& point) const {
    std::int64_t offset = 0;
    for (std::size_t d = 0; d < order_.size(); ++d) offset = offset * array_.shape()[d] + point[order_[d]];
    return offset;
  }

  [[nodiscard]] Scalar load(std::int64_t offset) const {
    if (is_whole(array_.dtype())) return array_.whole_at(offset);
    return array_.real_at(offset);
  }

  void store(std::int64_t offset, const Scalar& value) {
    if (array_.dtype() == DType::F32) return store_as<float>(offset, value);
    if (array_.dtype() == DType::F64) return store_as<double>(offset, value);
    store_as<std::int64_t>(offset, std::get<std::int64_t>(value));
  }

 private:
  template <typename Stored>
  void store_as(std::int64_t offset, const Scalar& value) {
    const auto convert = [](auto number) { return static_cast<Stored>(number); };
    reinterpret_cast<Stored*>(array_.bytes())[offset] = std::visit(convert, value);
  }

  Array array_;
  AxisOrder order_;
  Formula formula_;
};

// A tensor may be changed in place only by the holder of the one pointer to it. A token is null.
using Value = std::shared_ptr<Tensor>;

}  // namespace rosetta::reference
