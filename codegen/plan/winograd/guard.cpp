#include "codegen/plan/winograd/guard.h"

#include <algorithm>
#include <numeric>

#include "codegen/plan/winograd/error_bound.h"

namespace rosetta::plan {
namespace {

using Role = NestLoop::Role;
using Way = Blocks::Way;

constexpr double kBeyondAnyInput = 0x1p64;  // the square of one so large overflows, which fails the guard

Term total(const Terms& terms) { return std::accumulate(terms.begin() + 1, terms.end(), terms[0]); }

// A NaN may be lost here, but it reaches the norms.
Term least(const Terms& terms) {
  return std::accumulate(terms.begin() + 1, terms.end(), terms[0],
                         [](Term a, Term b) { return where(less(a, b), a, b); });
}

Term weighted_total(const Terms& terms, const std::vector<double>& weights) {
  Terms weighted;
  for (std::size_t n = 0; n < terms.size(); ++n) {
    if (weights[n] != 0) weighted.push_back(terms[n] * weights[n]);
  }
  return total(weighted);
}

std::int64_t cells_of(const Way& way) { return std::min<std::int64_t>(2, way.patch_results()); }

// For each cell of the patch that the sketch is at, the least sum that any of its results' windows has.
Terms least_sums(Sketch& sketch, const Way& way, const Scheme::Window& window, const Terms& inputs) {
  std::vector<Terms> cells(cells_of(way));
  for (std::int64_t result = 0; result < way.patch_results(); ++result) {
    Terms read;
    for (std::int64_t n = 0; n < window.taps; ++n) read.push_back(inputs[window.input(result, n)]);
    // The last patch may reach past the results.
    const Linear spare = Linear(way.count - 1) - way.result_at(sketch, window, Linear(result));
    const Term sum = total(read);
    cells[result * cells_of(way) / way.patch_results()].push_back(
        sketch.can_be_negative(spare) ? where(sketch.is_negative(spare), sum.constant(kBeyondAnyInput), sum)
                                      : sum);
  }
  Terms sums;
  for (const Terms& cell : cells) sums.push_back(least(cell));
  return sums;
}

class Guarding {
 public:
  explicit Guarding(Blocks& blocks)
      : blocks_(blocks),
        y_(blocks.y),
        x_(blocks.x),
        phase_(blocks.dimension("phase", std::ssize(y_.scheme.windows) * std::ssize(x_.scheme.windows))),
        cell_(blocks.dimension("cell", cells_of(y_) * cells_of(x_))),
        rows_(joined({blocks.own_all(blocks.parts.images), {y_.at_block}})),
        patches_(joined({rows_, {x_.at_patch}})),
        summed_(blocks.own_all(blocks.summed())),
        kept_(blocks.own_all(blocks.kept())) {}

  Guard run(const Sketched& kernel, const Sketched& strips) {
    const Measures weights = measure_weights(kernel);
    const Measures inputs = measure_inputs(strips);
    const Sketched needed = product(weights.norms, inputs.norms, {phase_});
    const Sketched lower_bounds = product(weights.lower_bounds, inputs.lower_bounds, {phase_, cell_});

    const Guard guard{blocks_.buffer(patches_), blocks_.buffer(rows_)};
    Sketch test = blocks_.nest(patches_);
    test.add_loops(joined({{phase_}, kept_}), Role::Reduced);
    const Term weakest = least(test.load_each(lower_bounds, cell_));
    test.store(test.place(guard.patches), test.sum(shortfall(test.load(test.place(needed)), weakest)));
    blocks_.add(std::move(test));

    Sketch vote = blocks_.nest(rows_);
    vote.add_loops({x_.at_patch}, Role::Reduced);
    const Term failures = vote.sum(as_number(is_nonzero(vote.load(vote.place(guard.patches)))));
    const double affordable = (1 - 1 / blocks_.parts.gain) * static_cast<double>(blocks_.extent(x_.at_patch));
    vote.store(vote.place(guard.rows), as_number(less(failures.constant(affordable), failures)));
    blocks_.add(std::move(vote));
    return guard;
  }

 private:
  // The factors of the two bounds, for each channel.
  struct Measures {
    Sketched norms;
    Sketched lower_bounds;
  };

  // Each measure has a nest to itself, which can then be prepared.
  template <typename Measure>
  Sketched measure_windows(const Measure& measure) {
    const Dimensions filters = joined({blocks_.own_all(blocks_.parts.groups), summed_, kept_});
    const Sketched measures = blocks_.buffer(joined({{phase_}, filters}));
    Sketch sketch = blocks_.nest(filters);
    std::int64_t phase = 0;
    for (const Scheme::Window& down : y_.scheme.windows) {
      for (const Scheme::Window& across : x_.scheme.windows) {
        const Term value = measure(sketch, down, across);
        sketch.set(phase_, Linear(phase++));
        sketch.store(sketch.place(measures), value);
      }
    }
    blocks_.add(std::move(sketch));
    return measures;
  }

  Measures measure_weights(const Sketched& kernel) {
    using Window = Scheme::Window;
    const auto row_at = [&](Sketch& sketch, std::int64_t tap) {
      sketch.set(y_.at_tap, Linear(tap));
      return sketch.load_each(kernel, x_.at_tap);
    };
    const auto sizes = [&](Sketch& sketch, const Window& down, const Window& across) {
      Terms all;
      for (std::int64_t n = 0; n < down.taps; ++n) {
        const Terms row = row_at(sketch, down.tap(n));
        for (std::int64_t m = 0; m < across.taps; ++m) all.push_back(abs(row[across.tap(m)]));
      }
      return all;
    };
    const Sketched norms = measure_windows([&](Sketch& sketch, const Window& down, const Window& across) {
      Terms rows(y_.taps, sketch.constant(0));
      for (std::int64_t n = 0; n < down.taps; ++n) {
        Terms row = row_at(sketch, down.tap(n));
        for (Term& weight : row) weight = weight * weight;
        rows[down.tap(n)] = weighted_total(row, norm_weights(x_.scheme, across, 1).taps);
      }
      const Term norm = safe_norm(weighted_total(rows, norm_weights(y_.scheme, down, 1).taps));
      // Weights that are all 0 give exactly 0, so a pruned filter passes.
      return least_terms(where(is_nonzero(total(sizes(sketch, down, across))), norm, norm.constant(0)));
    });
    return {norms, measure_windows([&](Sketch& sketch, const Window& down, const Window& across) {
              return least(sizes(sketch, down, across));
            })};
  }

  // For each window along y, its weighted squares and then the least sum of each cell.
  Terms measure_column(Sketch& sketch, const Sketched& strips) const {
    Terms squares;
    Terms sizes;
    for (const Term input : sketch.load_each(strips, strips.dimensions[0])) {
      squares.push_back(input * input);
      sizes.push_back(abs(input));
    }
    Terms measures;
    for (const Scheme::Window& window : y_.scheme.windows) {
      measures.push_back(weighted_total(squares, norm_weights(y_.scheme, window, 1).inputs));
      std::ranges::copy(least_sums(sketch, y_, window, sizes), std::back_inserter(measures));
    }
    return measures;
  }

  // Stores those for every column, since blocks share columns.
  Sketched measure_columns(const Sketched& strips) {
    const Dimensions columns(strips.dimensions.begin() + 1, strips.dimensions.end());
    Sketch sketch = blocks_.nest(columns);
    const Terms measures = measure_column(sketch, strips);
    const Dimension measure = blocks_.dimension("measure", std::ssize(measures));
    const Sketched stored = blocks_.buffer(joined({{measure}, columns}));
    sketch.store_each(stored, measure, {}, measures);
    blocks_.add(std::move(sketch));
    return stored;
  }

  Measures measure_inputs(const Sketched& strips) {
    const bool is_sequence = !y_.position.valid();
    const Sketched columns = is_sequence ? strips : measure_columns(strips);
    const Measures measures{blocks_.buffer(joined({{phase_}, patches_, summed_})),
                            blocks_.buffer(joined({{phase_, cell_}, patches_, summed_}))};
    Sketch sketch = blocks_.nest(joined({patches_, summed_}));
    std::vector<Terms> rows(y_.scheme.windows.size() * (1 + cells_of(y_)));  // each measure, across the patch
    for (std::int64_t column = 0; column < (x_.patch - 1) * x_.scheme.step + x_.scheme.span(); ++column) {
      sketch.set(blocks_.column_of(strips, blocks_.summed()), x_.first_input(sketch) + Linear(column));
      const Terms own =
          is_sequence ? measure_column(sketch, strips) : sketch.load_each(columns, columns.dimensions[0]);
      for (std::size_t n = 0; n < rows.size(); ++n) rows[n].push_back(own[n]);
    }
    std::int64_t phase = 0;
    for (auto row = rows.begin(); row != rows.end(); row += 1 + cells_of(y_)) {
      for (const Scheme::Window& window : x_.scheme.windows) {
        sketch.set(phase_, Linear(phase++));
        sketch.store(sketch.place(measures.norms),
                     safe_norm(weighted_total(row[0], norm_weights(x_.scheme, window, x_.patch).inputs)));
        for (std::int64_t cell = 0; cell < cells_of(y_); ++cell)
          sketch.store_each(measures.lower_bounds, cell_, Linear(cell * cells_of(x_)),
                            least_sums(sketch, x_, window, row[1 + cell]));
      }
    }
    blocks_.add(std::move(sketch));
    return measures;
  }

  Sketched product(const Sketched& weights, const Sketched& inputs, const Dimensions& outer) {
    const Sketched result = blocks_.buffer(joined({outer, patches_, kept_}));
    Sketch sum = blocks_.nest(result.dimensions);
    sum.add_loops(summed_, Role::Reduced);
    sum.store_product(result, weights, inputs);
    blocks_.add(std::move(sum));
    return result;
  }

  Blocks& blocks_;
  const Way& y_;
  const Way& x_;
  const Dimension phase_;  // a window along y, with one along x
  const Dimension cell_;
  const Dimensions rows_, patches_, summed_, kept_;
};

}  // namespace

Guard guard_patches(Blocks& blocks, const Sketched& kernel, const Sketched& strips) {
  return Guarding(blocks).run(kernel, strips);
}

}  // namespace rosetta::plan
