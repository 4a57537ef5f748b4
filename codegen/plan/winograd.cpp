#include "codegen/plan/winograd.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "codegen/plan/sketch.h"

namespace rosetta::plan {
namespace {

constexpr int kKernel = 3;
constexpr int kBlock = 4;
constexpr int kPoints = kBlock + kKernel - 1;
// The points are 0, ±kNear, ±kFar and ∞. These lose fewer digits than ±1 and ±2, and are exact in binary.
constexpr double kNear = 0.625;
constexpr double kFar = 1.5;

constexpr double kLeastChannels = 24;  // and as many filters; with fewer, the transforms cost what they save
constexpr double kLeastBlocks = 32;    // over which the kernel's transform pays off
constexpr double kLeastFill = 0.6;     // the share of the blocks' results that are wanted

using Terms = std::vector<Term>;
using Transform = Terms (*)(const Terms&);

Terms transform_kernel(const Terms& g) {
  Terms points = {g[0] * (1 / (kNear * kNear * kFar * kFar))};
  for (const auto& [point, other] : {std::pair(kNear, kFar), std::pair(kFar, kNear)}) {
    const double scale = 1 / (2 * point * point * (point * point - other * other));
    const Term even = g[0] * scale + g[2] * (scale * point * point);
    const Term odd = g[1] * (scale * point);
    points.insert(points.end(), {even + odd, even - odd});
  }
  points.push_back(g[2]);
  return points;
}

Terms transform_input(const Terms& d) {
  const auto at_end = [&](int first) {
    return d[first] * (kNear * kNear * kFar * kFar) - d[first + 2] * (kNear * kNear + kFar * kFar) +
           d[first + 4];
  };
  Terms points = {at_end(0)};
  for (const auto& [point, other] : {std::pair(kNear, kFar), std::pair(kFar, kNear)}) {
    const Term even = d[4] - d[2] * (other * other);
    const Term odd = (d[3] - d[1] * (other * other)) * point;
    points.insert(points.end(), {even + odd, even - odd});
  }
  points.push_back(at_end(1));
  return points;
}

Terms transform_result(const Terms& m) {
  const Term near_even = m[1] + m[2];
  const Term near_odd = m[1] - m[2];
  const Term far_even = m[3] + m[4];
  const Term far_odd = m[3] - m[4];
  return {m[0] + near_even + far_even, near_odd * kNear + far_odd * kFar,
          near_even * (kNear * kNear) + far_even * (kFar * kFar),
          near_odd * (kNear * kNear * kNear) + far_odd * (kFar * kFar * kFar) + m[5]};
}

// A nest's loads and loops, by their part in a convolution.
struct Convolution {
  ExprId image;
  ExprId kernel;
  int y = 0, ky = 0, x = 0, kx = 0;
  LoopMask images = 0;  // the other loops that the result shares with the image
  LoopMask groups = 0;  // those of them that the kernel has too
  LoopMask channels = 0;
  LoopMask filters = 0;
};

std::optional<Convolution> as_convolution(const Nest& nest, ExprId image, ExprId kernel) {
  const std::vector<LoopMask> masks = dependence(nest);
  const LoopMask of_image = masks[image.index()];
  const LoopMask of_kernel = masks[kernel.index()];
  std::vector<std::pair<int, int>> windows;
  for (const Linear& index : nest[image].access.index) {
    const std::vector<Linear::Term> terms = index.only(Var::Kind::Local).terms();
    if (terms.size() != 2 || terms[0].stride != terms[1].stride) continue;
    std::pair window(terms[0].var.index, terms[1].var.index);
    if (has(nest.reduced(), window.first)) std::swap(window.first, window.second);
    const bool slides = !has(nest.reduced() | of_kernel, window.first) && has(nest.reduced(), window.second);
    const bool elsewhere = std::ranges::any_of(nest[image].access.index, [&](const Linear& other) {
      return &other != &index &&
             (other.stride(local(window.first)) != 0 || other.stride(local(window.second)) != 0);
    });
    if (slides && !elsewhere && nest.loops[window.second].extent == kKernel) windows.push_back(window);
  }
  if (windows.size() != 2 || (nest.reduced() & ~(of_image & of_kernel)) != 0) return {};

  Convolution found{image, kernel, windows[0].first, windows[0].second, windows[1].first, windows[1].second};
  found.images = of_image & ~nest.reduced() & ~bit(found.y) & ~bit(found.x);
  found.groups = found.images & of_kernel;
  found.channels = nest.reduced() & ~bit(found.ky) & ~bit(found.kx);
  found.filters = nest.all_loops() & ~of_image;
  const auto blocks = static_cast<double>(divide_up(nest.loops[found.y].extent, kBlock) *
                                          divide_up(nest.loops[found.x].extent, kBlock));
  const bool pays = std::min(nest.volume(found.channels), nest.volume(found.filters)) >= kLeastChannels &&
                    blocks * nest.volume(found.images & ~found.groups) >= kLeastBlocks &&
                    nest.volume(bit(found.y) | bit(found.x)) >= kLeastFill * blocks * kBlock * kBlock;
  return pays ? std::optional(found) : std::nullopt;
}

std::optional<Convolution> find_convolution(const Nest& nest) {
  const Expr& sum = nest[nest.stores[0].value];
  if (nest.exprs.size() != 4 || nest.stores[0].adds || sum.kind != Expr::Kind::Reduce ||
      sum.type != ValueType::F32 || !nest.sums_products(sum)) {
    return {};
  }
  const std::vector<ExprId>& factors = nest[sum.operands[0]].operands;
  if (!std::ranges::all_of(factors, [&](ExprId factor) { return nest[factor].kind == Expr::Kind::Load; }))
    return {};
  const std::optional<Convolution> found = as_convolution(nest, factors[0], factors[1]);
  return found ? found : as_convolution(nest, factors[1], factors[0]);
}

class Rewriter {
 public:
  Rewriter(Plan& plan, Nest plain, const Convolution& parts)
      : plain_(std::move(plain)), parts_(parts), sketcher_(plan, plain_) {
    for (const NestLoop& loop : plain_.loops)
      dimensions_.push_back(sketcher_.dimension(loop.name, loop.extent));
    rows_ = sketcher_.dimension(plain_.loops[parts.y].name + "÷4",
                                divide_up(plain_.loops[parts.y].extent, kBlock));
    columns_ = sketcher_.dimension(plain_.loops[parts.x].name + "÷4",
                                   divide_up(plain_.loops[parts.x].extent, kBlock));
    down_ = sketcher_.dimension("ξ", kPoints);
    across_ = sketcher_.dimension("ν", kPoints);
  }

  void run() {
    const Sketched kernel = copy_kernel();
    const Sketched u = transformed(transformed(kernel, own(parts_.ky), kKernel, transform_kernel, {down_}),
                                   own(parts_.kx), kKernel, transform_kernel, {across_});
    const Sketched strips = copy_strips();
    const Sketched half = transformed(strips, down_, kPoints, transform_input, {down_});
    const Sketched v =
        transformed(half, half.dimensions[half.dimensions.size() - 1 - own_all(parts_.channels).size()],
                    kPoints, transform_input, {across_, columns_});
    const Sketched blocks = finish_blocks(multiply(u, v));
    copy_result(blocks);
    redo_if_not_finite(blocks, kernel);
  }

 private:
  Dimension own(int loop) const { return dimensions_[loop]; }
  Dimensions own_all(LoopMask loops) const {
    Dimensions chosen;
    for (int loop = 0; loop < plain_.rank(); ++loop) {
      if (has(loops, loop)) chosen.push_back(own(loop));
    }
    return chosen;
  }

  // One of the plain nest's accesses, with its loops wherever the sketch has them, and the rest at 0.
  Access moved(Access access, const Sketch& sketch) const {
    for (Linear& index : access.index) {
      index = index.substituted(
          [&](Var var) { return var.kind == Var::Kind::Local ? sketch.at(own(var.index)) : Linear(var); });
    }
    return access;
  }

  Sketched copy_kernel() {
    const Sketched copy = sketcher_.buffer({{own(parts_.ky), own(parts_.kx)},
                                            own_all(parts_.groups),
                                            own_all(parts_.channels),
                                            own_all(parts_.filters)});
    Sketch sketch = sketcher_.nest(copy.dimensions);
    sketch.store(sketch.place(copy), sketch.load(moved(plain_[parts_.kernel].access, sketch)));
    sketcher_.add(std::move(sketch));
    return copy;
  }

  // The six rows that each row of blocks reads. Past the image's edges they hold 0.
  Sketched copy_strips() {
    const std::int64_t wanted = plain_.loops[parts_.x].extent + kKernel - 1;
    const std::int64_t padded = sketcher_.extent(columns_) * kBlock + kKernel - 1;
    const Dimension column = sketcher_.dimension(plain_.loops[parts_.x].name, padded);
    const Sketched strips =
        sketcher_.buffer({{down_}, own_all(parts_.images), {rows_, column}, own_all(parts_.channels)});
    if (padded > wanted) {
      Sketch margin = sketcher_.nest(strips.dimensions, {{column, padded - wanted}});
      margin.set(column, margin.at(column) + Linear(wanted));
      margin.store(margin.place(strips), margin.constant(0));
      sketcher_.add(std::move(margin));
    }
    const Linear last_row(plain_.loops[parts_.y].extent + kKernel - 2);
    Sketch below = sketcher_.nest(strips.dimensions);
    below.store(below.place(strips), below.constant(0));
    if (below.only_where(below.at(rows_) * kBlock + below.at(down_) - last_row - Linear(1)))
      sketcher_.add(std::move(below));

    Sketch sketch = sketcher_.nest(strips.dimensions, {{column, wanted}});
    sketch.set(own(parts_.x), sketch.at(column));
    sketch.set(own(parts_.y), sketch.at(rows_) * kBlock + sketch.at(down_));
    sketch.only_where(last_row - sketch.at(own(parts_.y)));
    sketch.store(sketch.place(strips), sketch.load(moved(plain_[parts_.image].access, sketch)));
    sketcher_.add(std::move(sketch));
    return strips;
  }

  // Transforms `count` neighbours along one dimension. The first of `into` numbers the results, and leads the
  // new buffer's dimensions; a second numbers the blocks, and stands in place of the old dimension.
  Sketched transformed(const Sketched& source, Dimension along, int count, Transform transform,
                       const Dimensions& into) {
    Dimensions others = source.dimensions;
    if (into.size() > 1) std::ranges::replace(others, along, into[1]);
    std::erase(others, along);
    const Sketched result = sketcher_.buffer({{into[0]}, others});
    Sketch sketch = sketcher_.nest(others);
    const Terms results = transform(
        neighbours(sketch, source, along, into.size() > 1 ? sketch.at(into[1]) * kBlock : Linear(), count));
    store_each(sketch, result, into[0], {}, results);
    sketcher_.add(std::move(sketch));
    return result;
  }

  static Terms neighbours(Sketch& sketch, const Sketched& source, Dimension along, const Linear& first,
                          int count) {
    Terms terms;
    for (int n = 0; n < count; ++n) {
      sketch.set(along, first + Linear(n));
      terms.push_back(sketch.load(sketch.place(source)));
    }
    return terms;
  }

  static void store_each(Sketch& sketch, const Sketched& result, Dimension along, const Linear& first,
                         const Terms& terms) {
    for (std::size_t n = 0; n < terms.size(); ++n) {
      sketch.set(along, first + Linear(static_cast<std::int64_t>(n)));
      sketch.store(sketch.place(result), terms[n]);
    }
  }

  Sketched multiply(const Sketched& u, const Sketched& v) {
    const Sketched m = sketcher_.buffer(
        {{across_, down_}, own_all(parts_.images), {rows_, columns_}, own_all(parts_.filters)});
    Sketch sketch = sketcher_.nest(m.dimensions);
    sketch.reduce_over(own_all(parts_.channels));
    sketch.store(sketch.place(m), sketch.sum(sketch.load(sketch.place(u)) * sketch.load(sketch.place(v))));
    sketcher_.add(std::move(sketch));
    return m;
  }

  // The results, as [row in its block, images…, row of blocks, column, filters…].
  Sketched finish_blocks(const Sketched& m) {
    const Dimension column =
        sketcher_.dimension(plain_.loops[parts_.x].name, sketcher_.extent(columns_) * kBlock);
    const Sketched half =
        sketcher_.buffer({{down_}, own_all(parts_.images), {rows_, column}, own_all(parts_.filters)});
    Sketch sketch = sketcher_.nest({m.dimensions.begin() + 1, m.dimensions.end()});
    store_each(sketch, half, column, sketch.at(columns_) * kBlock,
               transform_result(neighbours(sketch, m, across_, {}, kPoints)));
    sketcher_.add(std::move(sketch));
    return transformed(half, down_, kPoints, transform_result,
                       {sketcher_.dimension(plain_.loops[parts_.y].name, kBlock)});
  }

  void copy_result(const Sketched& blocks) {
    const Dimension row = blocks.dimensions[0];
    const Dimension column = blocks.dimensions[blocks.dimensions.size() - 1 - own_all(parts_.filters).size()];
    Sketch sketch = sketcher_.nest(blocks.dimensions, {{column, plain_.loops[parts_.x].extent}});
    sketch.set(own(parts_.y), sketch.at(rows_) * kBlock + sketch.at(row));
    sketch.set(own(parts_.x), sketch.at(column));
    sketch.only_where(Linear(plain_.loops[parts_.y].extent - 1) - sketch.at(own(parts_.y)));
    sketch.store(moved(plain_.stores[0].access, sketch), sketch.load(sketch.place(blocks)));
    sketcher_.add(std::move(sketch));
  }

  void redo_if_not_finite(const Sketched& blocks, const Sketched& kernel) {
    const Sketched zeros = sketcher_.buffer({own_all(parts_.images)});
    Dimensions within = blocks.dimensions;
    std::erase_if(within,
                  [&](Dimension dimension) { return std::ranges::count(zeros.dimensions, dimension) > 0; });
    Sketch test = sketcher_.nest(zeros.dimensions);
    test.reduce_over(within);
    test.store(test.place(zeros), test.sum(test.load(test.place(blocks)) * 0));
    sketcher_.add(std::move(test));

    Sketch redo = sketcher_.nest(own_all(plain_.all_loops() & ~plain_.reduced()));
    redo.reduce_over(own_all(plain_.reduced()));
    redo.only_if_not_zero(redo.load(redo.place(zeros)));
    const Term product = redo.load(redo.place(kernel)) * redo.load(moved(plain_[parts_.image].access, redo));
    redo.store(moved(plain_.stores[0].access, redo), redo.sum(product));
    sketcher_.add(std::move(redo));
  }

  Nest plain_;
  Convolution parts_;
  Sketcher sketcher_;
  Dimensions dimensions_;     // one for each of the plain nest's loops
  Dimension rows_, columns_;  // of blocks
  Dimension down_, across_;   // the points of a block
};

}  // namespace

void use_winograd(Plan& plan) {
  for (Step& step : std::exchange(plan.steps, {})) {
    auto* nest = std::get_if<Nest>(&step);
    if (const std::optional<Convolution> found = nest ? find_convolution(*nest) : std::nullopt) {
      Rewriter(plan, std::move(*nest), *found).run();
    } else {
      plan.steps.push_back(std::move(step));
    }
  }
}

}  // namespace rosetta::plan
