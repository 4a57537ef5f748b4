#include "codegen/plan/winograd/winograd.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "codegen/plan/winograd/convolution.h"
#include "codegen/plan/winograd/transforms.h"

namespace rosetta::plan {
namespace {

using Transform = Terms (*)(const Terms&);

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
    row_ = sketcher_.dimension(plain_.loops[parts.y].name, kBlock);
  }

  void compute_result() {
    const Sketched kernel = copy_kernel();
    const Sketched half = transformed(kernel, own(parts_.ky), kKernel, transform_kernel, {down_});
    const Sketched u = transformed(half, own(parts_.kx), kKernel, transform_kernel, {across_});
    const Sketched v =
        transform_blocks(copy_strips(parts_.image, parts_.channels, down_), parts_.channels, transform_input);
    const Dimensions places =
        joined({{across_, down_}, own_all(parts_.images), {rows_, columns_}, own_all(parts_.filters)});
    const Sketched blocks = finish_blocks(multiply(u, v, places, own_all(parts_.channels)));
    copy_result(blocks);
    redo_if_not_finite(blocks, own_all(parts_.images), [&](Sketch& redo) {
      return std::pair(parts_.result, redo.load(redo.place(kernel)) * redo.load(moved(parts_.image, redo)));
    });
  }

  // The same algorithm, transposed.
  void compute_kernel_gradient() {
    const Sketched v =
        transform_blocks(copy_strips(parts_.image, parts_.channels, down_), parts_.channels, transform_input);
    const Sketched m =
        transform_blocks(copy_strips(parts_.result, parts_.filters, row_), parts_.filters, transform_adjoint);
    const Dimensions weights =
        joined({{across_, down_}, own_all(parts_.groups), own_all(parts_.channels), own_all(parts_.filters)});
    const Sketched u =
        multiply(v, m, weights, joined({own_all(parts_.images & ~parts_.groups), {rows_, columns_}}));
    const Sketched half = transformed(u, across_, kPoints, transform_gradient, {own(parts_.kx)});
    const Sketched gradient = transformed(half, down_, kPoints, transform_gradient, {own(parts_.ky)});
    Sketch copy = sketcher_.nest(gradient.dimensions);
    copy.store(moved(parts_.kernel, copy), copy.load(copy.place(gradient)));
    sketcher_.add(std::move(copy));
    redo_if_not_finite(gradient, {}, [&](Sketch& redo) {
      return std::pair(parts_.kernel,
                       redo.load(moved(parts_.result, redo)) * redo.load(moved(parts_.image, redo)));
    });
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
    const Sketched copy = sketcher_.buffer(joined({{own(parts_.ky), own(parts_.kx)},
                                                   own_all(parts_.groups),
                                                   own_all(parts_.channels),
                                                   own_all(parts_.filters)}));
    Sketch sketch = sketcher_.nest(copy.dimensions);
    sketch.store(sketch.place(copy), sketch.load(moved(parts_.kernel, sketch)));
    sketcher_.add(std::move(sketch));
    return copy;
  }

  // The rows that each row of blocks reads, as [row, images…, row of blocks, column, inner…]. Past the
  // array's edges they hold 0.
  Sketched copy_strips(const Access& source, LoopMask inner, Dimension row) {
    const std::int64_t overlap = sketcher_.extent(row) - kBlock;
    const std::int64_t wanted = plain_.loops[parts_.x].extent + overlap;
    const std::int64_t padded = sketcher_.extent(columns_) * kBlock + overlap;
    const Dimension column = sketcher_.dimension(plain_.loops[parts_.x].name, padded);
    const Sketched strips =
        sketcher_.buffer(joined({{row}, own_all(parts_.images), {rows_, column}, own_all(inner)}));
    if (padded > wanted) {
      Sketch beside = sketcher_.nest(strips.dimensions, {{column, padded - wanted}});
      beside.set(column, beside.at(column) + Linear(wanted));
      beside.store(beside.place(strips), beside.constant(0));
      sketcher_.add(std::move(beside));
    }
    const Linear height(plain_.loops[parts_.y].extent + overlap);
    Sketch below = sketcher_.nest(strips.dimensions);
    below.store(below.place(strips), below.constant(0));
    if (below.only_where(below.at(rows_) * kBlock + below.at(row) - height)) sketcher_.add(std::move(below));

    Sketch sketch = sketcher_.nest(strips.dimensions, {{column, wanted}});
    sketch.set(own(parts_.x), sketch.at(column));
    sketch.set(own(parts_.y), sketch.at(rows_) * kBlock + sketch.at(row));
    sketch.only_where(height - Linear(1) - sketch.at(own(parts_.y)));
    sketch.store(sketch.place(strips), sketch.load(moved(source, sketch)));
    sketcher_.add(std::move(sketch));
    return strips;
  }

  Dimension column_of(const Sketched& strips, LoopMask inner) const {
    return strips.dimensions[strips.dimensions.size() - 1 - own_all(inner).size()];
  }

  Sketched transform_blocks(const Sketched& strips, LoopMask inner, Transform transform) {
    const int size = static_cast<int>(sketcher_.extent(strips.dimensions[0]));
    const Sketched half = transformed(strips, strips.dimensions[0], size, transform, {down_});
    return transformed(half, column_of(half, inner), size, transform, {across_, columns_});
  }

  // Transforms `count` neighbours along one dimension. The first of `into` numbers the results, and leads the
  // new buffer's dimensions; a second numbers the blocks, and stands in place of the old dimension.
  Sketched transformed(const Sketched& source, Dimension along, int count, Transform transform,
                       const Dimensions& into) {
    Dimensions others = source.dimensions;
    if (into.size() > 1) std::ranges::replace(others, along, into[1]);
    std::erase(others, along);
    const Sketched result = sketcher_.buffer(joined({{into[0]}, others}));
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

  Sketched multiply(const Sketched& a, const Sketched& b, const Dimensions& kept, const Dimensions& summed) {
    const Sketched product = sketcher_.buffer(kept);
    Sketch sketch = sketcher_.nest(kept);
    sketch.reduce_over(summed);
    sketch.store(sketch.place(product),
                 sketch.sum(sketch.load(sketch.place(a)) * sketch.load(sketch.place(b))));
    sketcher_.add(std::move(sketch));
    return product;
  }

  // The results, as [row in its block, images…, row of blocks, column, filters…].
  Sketched finish_blocks(const Sketched& m) {
    const Dimension column =
        sketcher_.dimension(plain_.loops[parts_.x].name, sketcher_.extent(columns_) * kBlock);
    const Sketched half =
        sketcher_.buffer(joined({{down_}, own_all(parts_.images), {rows_, column}, own_all(parts_.filters)}));
    Sketch sketch = sketcher_.nest({m.dimensions.begin() + 1, m.dimensions.end()});
    store_each(sketch, half, column, sketch.at(columns_) * kBlock,
               transform_result(neighbours(sketch, m, across_, {}, kPoints)));
    sketcher_.add(std::move(sketch));
    return transformed(half, down_, kPoints, transform_result, {row_});
  }

  void copy_result(const Sketched& blocks) {
    const Dimension column = column_of(blocks, parts_.filters);
    Sketch sketch = sketcher_.nest(blocks.dimensions, {{column, plain_.loops[parts_.x].extent}});
    sketch.set(own(parts_.y), sketch.at(rows_) * kBlock + sketch.at(row_));
    sketch.set(own(parts_.x), sketch.at(column));
    sketch.only_where(Linear(plain_.loops[parts_.y].extent - 1) - sketch.at(own(parts_.y)));
    sketch.store(moved(parts_.result, sketch), sketch.load(sketch.place(blocks)));
    sketcher_.add(std::move(sketch));
  }

  // `product` gives the plain nest's store and term. It runs again for each of `apart` whose values are not
  // finite.
  void redo_if_not_finite(const Sketched& values, const Dimensions& apart,
                          const std::function<std::pair<Access, Term>(Sketch&)>& product) {
    const Sketched zeros = sketcher_.buffer(apart);
    Dimensions within = values.dimensions;
    std::erase_if(within, [&](Dimension dimension) { return std::ranges::count(apart, dimension) > 0; });
    Sketch test = sketcher_.nest(zeros.dimensions);
    test.reduce_over(within);
    test.store(test.place(zeros), test.sum(test.load(test.place(values)) * 0));
    sketcher_.add(std::move(test));

    Sketch redo = sketcher_.nest(own_all(plain_.all_loops() & ~plain_.reduced()));
    redo.reduce_over(own_all(plain_.reduced()));
    redo.only_if_not_zero(redo.load(redo.place(zeros)));
    const auto [place, term] = product(redo);
    redo.store(moved(place, redo), redo.sum(term));
    sketcher_.add(std::move(redo));
  }

  Nest plain_;
  Convolution parts_;
  Sketcher sketcher_;
  Dimensions dimensions_;     // one for each of the plain nest's loops
  Dimension rows_, columns_;  // of blocks
  Dimension row_;             // of results, in a block
  Dimension down_, across_;   // the points of a block
};

void add_nests(Plan& plan, Nest nest) {
  const std::optional<Convolution> found = find_convolution(nest);
  if (!found) {
    plan.steps.emplace_back(std::move(nest));
  } else if (found->is_gradient) {
    Rewriter(plan, std::move(nest), *found).compute_kernel_gradient();
  } else {
    Rewriter(plan, std::move(nest), *found).compute_result();
  }
}

}  // namespace

void use_winograd(Plan& plan) {
  for (Step& step : std::exchange(plan.steps, {})) {
    if (auto* nest = std::get_if<Nest>(&step)) {
      add_nests(plan, std::move(*nest));
    } else {
      plan.steps.push_back(std::move(step));
    }
  }
}

}  // namespace rosetta::plan
