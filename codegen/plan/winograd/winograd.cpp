#include "codegen/plan/winograd/winograd.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "codegen/plan/winograd/convolution.h"
#include "codegen/plan/winograd/stand_in.h"
#include "codegen/plan/winograd/transforms.h"

namespace rosetta::plan {
namespace {

using Transform = std::function<Terms(const Terms&)>;
using Part = Convolution::Part;
using Role = NestLoop::Role;

class Rewriter : StandIn {
 public:
  Rewriter(Plan& plan, Nest replaced, const Convolution& parts)
      : StandIn(plan, std::move(replaced)),
        parts_(parts),
        y_(parts.y),
        x_(parts.x),
        image_extents_(plan[parts.image.buffer].extents) {
    const auto blocks_along = [&](const Convolution::Side& side) {
      return dimension(fmt::format("{}÷{}", plain.loops[side.position].name, parts.block),
                       divide_up(side.count, parts.block));
    };
    rows_ = blocks_along(y_);
    columns_ = blocks_along(x_);
    down_ = dimension("ξ", kPoints);
    across_ = dimension("ν", kPoints);
    row_ = dimension(plain.loops[y_.position].name, parts.block);
  }

  void compute_result() {
    const Sketched kernel = copy_kernel(parts_.channels, parts_.filters);
    const Sketched blocks = convolve(kernel, strips_of_image(), parts_.channels, parts_.filters);
    copy_out(blocks, parts_.result, parts_.filters);
    Sketch redo = remedy(test_finite(blocks, own_all(parts_.images)));
    redo.store(moved(parts_.result, redo),
               redo.sum(redo.load(redo.place(kernel)) * redo.load(moved(parts_.image, redo))));
    add(std::move(redo));
  }

  // That is a convolution too: of the result's gradient, padded, by the kernel turned about.
  void compute_image_gradient() {
    const Sketched kernel = copy_kernel(parts_.filters, parts_.channels);
    const Sketched strips = copy_strips(parts_.result, parts_.filters, down_, 1 - parts_.taps, 0);
    const Sketched blocks = convolve(kernel, strips, parts_.filters, parts_.channels);
    copy_out(blocks, parts_.image, parts_.channels);
    const Sketched test = test_finite(blocks, own_all(parts_.images));
    clear_image_if(test);
    Sketch redo = remedy(test);
    const Access place = moved(parts_.image, redo);
    const Term adjoint = redo.load(moved(parts_.result, redo));
    turn_about(redo);
    redo.add_to(place, redo.sum(redo.load(redo.place(kernel)) * adjoint));
    add(std::move(redo));
  }

  // The same algorithm, transposed.
  void compute_kernel_gradient() {
    const Sketched v = transform_blocks(strips_of_image(), parts_.channels, transform_input);
    const Sketched m = transform_blocks(copy_strips(parts_.result, parts_.filters, row_, 0, 0),
                                        parts_.filters, transform_adjoint);
    const Dimensions weights =
        joined({{across_, down_}, own_all(parts_.groups), own_all(parts_.channels), own_all(parts_.filters)});
    const Sketched u =
        multiply(v, m, weights, joined({own_all(parts_.images & ~parts_.groups), {rows_, columns_}}));
    const auto to_gradient = [&](const Terms& points) { return transform_gradient(points, parts_.taps); };
    const Sketched half = transformed(u, across_, kPoints, to_gradient, {own(x_.tap)});
    const Sketched gradient = transformed(half, down_, kPoints, to_gradient, {own(y_.tap)});
    Sketch copy = nest(gradient.dimensions);
    copy.store(moved(parts_.kernel, copy), copy.load(copy.place(gradient)));
    add(std::move(copy));
    Sketch redo = remedy(test_finite(gradient, {}));
    redo.store(moved(parts_.kernel, redo),
               redo.sum(redo.load(moved(parts_.result, redo)) * redo.load(moved(parts_.image, redo))));
    add(std::move(redo));
  }

 private:
  void turn_about(Sketch& sketch) const {
    for (const int tap : {y_.tap, x_.tap})
      sketch.set(own(tap), Linear(parts_.taps - 1) - sketch.at(own(tap)));
  }

  Sketched copy_kernel(LoopMask summed, LoopMask kept) {
    const Sketched copy =
        buffer(joined({{own(y_.tap), own(x_.tap)}, own_all(parts_.groups), own_all(summed), own_all(kept)}));
    Sketch sketch = nest(copy.dimensions);
    const Access place = sketch.place(copy);
    if (parts_.stored == Part::Image) turn_about(sketch);
    sketch.store(place, sketch.load(moved(parts_.kernel, sketch)));
    add(std::move(sketch));
    return copy;
  }

  Sketched convolve(const Sketched& kernel, const Sketched& strips, LoopMask summed, LoopMask kept) {
    const Sketched half = transformed(kernel, own(y_.tap), parts_.taps, transform_kernel, {down_});
    const Sketched u = transformed(half, own(x_.tap), parts_.taps, transform_kernel, {across_});
    const Sketched v = transform_blocks(strips, summed, transform_input);
    const Dimensions places =
        joined({{across_, down_}, own_all(parts_.images), {rows_, columns_}, own_all(kept)});
    return finish_blocks(multiply(u, v, places, own_all(summed)), kept);
  }

  Sketched strips_of_image() { return copy_strips(parts_.image, parts_.channels, down_, 0, parts_.taps - 1); }

  // The rows that each row of blocks reads, as [row, images…, row of blocks, column, inner…]. They start
  // `shift` from the blocks. The source is longer than the position loops by `overhang`; past its edges they
  // hold 0.
  Sketched copy_strips(const Access& source, LoopMask inner, Dimension row, std::int64_t shift,
                       std::int64_t overhang) {
    const std::int64_t width = (extent(columns_) - 1) * parts_.block + extent(row);
    const std::int64_t left = std::max<std::int64_t>(0, -x_.first - shift);
    const std::int64_t right = std::min(width, plain.loops[x_.position].extent + overhang - x_.first - shift);
    const Dimension column = dimension(plain.loops[x_.position].name, width);
    const Sketched strips = buffer(joined({{row}, own_all(parts_.images), {rows_, column}, own_all(inner)}));

    const auto between = [&](std::int64_t first, std::int64_t end) {
      Sketch sketch = nest(strips.dimensions, {{column, end - first}});
      sketch.set(column, sketch.at(column) + Linear(first));
      sketch.set(own(x_.position), sketch.at(column) + Linear(x_.first + shift));
      sketch.set(own(y_.position),
                 sketch.at(rows_) * parts_.block + sketch.at(row) + Linear(y_.first + shift));
      return sketch;
    };
    const auto clear = [&](Sketch sketch) {
      sketch.store(sketch.place(strips), sketch.constant(0));
      add(std::move(sketch));
    };
    if (left > 0) clear(between(0, left));
    if (right < width) clear(between(right, width));
    const Linear last_row(plain.loops[y_.position].extent + overhang - 1);
    if (Sketch above = between(0, width); above.only_where(Linear(-1) - above.at(own(y_.position))))
      clear(std::move(above));
    if (Sketch below = between(0, width); below.only_where(below.at(own(y_.position)) - last_row - Linear(1)))
      clear(std::move(below));

    Sketch copy = between(left, right);
    copy.only_where(copy.at(own(y_.position)));
    copy.only_where(last_row - copy.at(own(y_.position)));
    copy.store(copy.place(strips), copy.load(moved(source, copy)));
    add(std::move(copy));
    return strips;
  }

  Dimension column_of(const Sketched& strips, LoopMask inner) const {
    return strips.dimensions[strips.dimensions.size() - 1 - own_all(inner).size()];
  }

  Sketched transform_blocks(const Sketched& strips, LoopMask inner, const Transform& transform) {
    const int size = static_cast<int>(extent(strips.dimensions[0]));
    const Sketched half = transformed(strips, strips.dimensions[0], size, transform, {down_});
    return transformed(half, column_of(half, inner), size, transform, {across_, columns_});
  }

  // Transforms `count` neighbours along one dimension. The first of `into` numbers the results, and leads the
  // new buffer's dimensions; a second numbers the blocks, and stands in place of the old dimension.
  Sketched transformed(const Sketched& source, Dimension along, int count, const Transform& transform,
                       const Dimensions& into) {
    Dimensions others = source.dimensions;
    if (into.size() > 1) std::ranges::replace(others, along, into[1]);
    std::erase(others, along);
    const Sketched result = buffer(joined({{into[0]}, others}));
    Sketch sketch = nest(others);
    const Terms results = transform(neighbours(
        sketch, source, along, into.size() > 1 ? sketch.at(into[1]) * parts_.block : Linear(), count));
    store_each(sketch, result, into[0], {}, results);
    add(std::move(sketch));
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
    const Sketched product = buffer(kept);
    Sketch sketch = nest(kept);
    sketch.add_loops(summed, Role::Reduced);
    sketch.store(sketch.place(product),
                 sketch.sum(sketch.load(sketch.place(a)) * sketch.load(sketch.place(b))));
    add(std::move(sketch));
    return product;
  }

  // The results, as [row in its block, images…, row of blocks, column, inner…].
  Sketched finish_blocks(const Sketched& m, LoopMask inner) {
    const Dimension column = dimension(plain.loops[x_.position].name, extent(columns_) * parts_.block);
    const Sketched half = buffer(joined({{down_}, own_all(parts_.images), {rows_, column}, own_all(inner)}));
    const auto to_results = [&](const Terms& points) { return transform_result(points, parts_.block); };
    Sketch sketch = nest({m.dimensions.begin() + 1, m.dimensions.end()});
    store_each(sketch, half, column, sketch.at(columns_) * parts_.block,
               to_results(neighbours(sketch, m, across_, {}, kPoints)));
    add(std::move(sketch));
    return transformed(half, down_, kPoints, to_results, {row_});
  }

  void copy_out(const Sketched& blocks, const Access& destination, LoopMask inner) {
    const Dimension column = column_of(blocks, inner);
    Sketch sketch = nest(blocks.dimensions, {{column, x_.count}});
    const Linear row = sketch.at(rows_) * parts_.block + sketch.at(row_);
    sketch.set(own(y_.position), row + Linear(y_.first));
    sketch.set(own(x_.position), sketch.at(column) + Linear(x_.first));
    sketch.only_where(Linear(y_.count - 1) - row);
    sketch.store(moved(destination, sketch), sketch.load(sketch.place(blocks)));
    add(std::move(sketch));
  }

  // All that the plain nest adds to, and all that is read.
  void clear_image_if(const Sketched& test) {
    Sketch clear = nest(own_all(parts_.images | parts_.channels));
    Access place = moved(parts_.image, clear);
    for (const Convolution::Side& side : {y_, x_}) {
      const Dimension whole = dimension(plain.loops[side.position].name, image_extents_[side.dimension]);
      clear.add_loops({whole}, Role::Free);
      place.index[side.dimension] = clear.at(whole);
    }
    clear.only_if_not_zero(clear.load(clear.place(test)));
    clear.store(std::move(place), clear.constant(0));
    add(std::move(clear));
  }

  Convolution parts_;
  Convolution::Side y_, x_;
  std::vector<std::int64_t> image_extents_;
  Dimension rows_, columns_;  // of blocks
  Dimension row_;             // of results, in a block
  Dimension down_, across_;   // the points of a block
};

}  // namespace

void use_winograd(Plan& plan, const Target& target) {
  const Lifetimes lifetimes(plan);
  std::vector<std::optional<Convolution>> found;
  for (int step = 0; step < std::ssize(plan.steps); ++step)
    found.push_back(find_convolution(plan, lifetimes, step, target));

  std::vector<Step> steps = std::exchange(plan.steps, {});
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (!found[step]) {
      plan.steps.push_back(std::move(steps[step]));
      continue;
    }
    Rewriter rewriter(plan, std::get<Nest>(std::move(steps[step])), *found[step]);
    switch (found[step]->stored) {
      case Part::Result: rewriter.compute_result(); break;
      case Part::Kernel: rewriter.compute_kernel_gradient(); break;
      case Part::Image:
        plan.steps.pop_back();  // the clearing, which only the remedy needs
        rewriter.compute_image_gradient();
        break;
    }
  }
}

}  // namespace rosetta::plan
