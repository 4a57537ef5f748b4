#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "codegen/plan/verify/checks.h"

namespace rosetta::plan {
namespace {

// Both ends are included. Reals would round, and 64 bits could wrap a wild index back into range.
struct Interval {
  __int128 least = 0;
  __int128 greatest = 0;
};

// What a split's variables can be.
struct SplitBounds {
  Interval chunk, turn, origin;
};

// Interval arithmetic over one nest's indices.
class BoundsCheck {
 public:
  BoundsCheck(const Plan& plan, const Nest& nest, const Extents& extents,
              std::span<const std::int64_t> counts, std::span<const SplitBounds> splits)
      : plan_(plan), nest_(nest), extents_(extents), counts_(counts), splits_(splits) {
    if (nest.condition.valid()) assume(nest[nest.condition]);
  }

  void run() const {
    for (const Expr& expr : nest_.exprs) {
      if (expr.kind == Expr::Kind::Load) check(expr.access);
    }
    for (const Store& store : nest_.stores) check(store.access);
  }

 private:
  void assume(const Expr& truth) {
    if (truth.kind == Expr::Kind::Compare && truth.op == ScalarOp::LessEqual && !truth.linear.terms().empty())
      margins_.push_back(&truth.linear);
    if (truth.kind != Expr::Kind::Map || truth.op != ScalarOp::And) return;
    for (const ExprId operand : truth.operands) assume(nest_[operand]);
  }

  // Nothing if only the running program knows.
  std::optional<Interval> interval_of(Var var) const {
    const auto among = [&](std::size_t known) {
      ensure(static_cast<std::size_t>(var.index) < known, "an index uses only the loops around it");
      return var.index;
    };
    switch (var.kind) {
      case Var::Kind::Position: return Interval{0, counts_[among(counts_.size())] - 1};
      case Var::Kind::Chunk: return splits_[among(splits_.size())].chunk;
      case Var::Kind::Turn: return splits_[among(splits_.size())].turn;
      case Var::Kind::Origin: return splits_[among(splits_.size())].origin;
      case Var::Kind::Local: return Interval{0, extents_[LoopId(among(extents_.size()))] - 1};
      case Var::Kind::Value:
        if (const Expr& value = nest_[ExprId(var.index)]; value.kind == Expr::Kind::CheckIndex)
          return Interval{0, value.constant - 1};
        break;
      case Var::Kind::Size:
      case Var::Kind::Extent:
      case Var::Kind::Limit:
      case Var::Kind::Site:
      case Var::Kind::Staged: break;
    }
    return {};
  }

  std::optional<Interval> interval_of(const Linear& linear) const {
    Interval sum{linear.offset(), linear.offset()};
    for (const auto& [var, stride] : linear.terms()) {
      const std::optional<Interval> term = interval_of(var);
      if (!term) return {};
      sum.least += stride * (stride < 0 ? term->greatest : term->least);
      sum.greatest += stride * (stride < 0 ? term->least : term->greatest);
    }
    return sum;
  }

  // `excess` is how far the index as written overstates the last element that it reaches.
  void check(const Linear& index, std::int64_t size, std::int64_t excess = 0) const {
    std::optional<Interval> reach = interval_of(index);
    if (!reach) return;
    // With index = factor × margin + rest, the rest bounds it on one side.
    for (const Linear* margin : margins_) {
      const std::int64_t factor = index.stride(margin->terms()[0].var) / margin->terms()[0].stride;
      const std::optional<Interval> rest = interval_of(index - *margin * factor);
      if (rest && factor > 0) reach->least = std::max(reach->least, rest->least);
      if (rest && factor < 0) reach->greatest = std::min(reach->greatest, rest->greatest);
    }
    ensure(reach->least >= 0 && reach->greatest - excess < size, "an access stays inside its buffer");
  }

  void check(const Access& access) const {
    const Buffer& buffer = plan_[access.buffer];
    if (!access.index.empty()) {
      ensure(access.index.size() == buffer.extents.size(), "an access has an index for each dimension");
      for (std::size_t n = 0; n < access.index.size(); ++n) check(access.index[n], buffer.extents[n]);
      return;
    }
    const std::int64_t bytes = buffer.bytes();
    if (bytes == INT64_MAX) return;  // its strides have overflowed, and the program will be refused
    const LoopId loop = access.panel_loop;
    const std::int64_t excess =
        loop.valid() ? (extents_[loop] - 1) % buffer.panel * (access.flat.stride(local(loop)) - 1) : 0;
    check(access.flat,
          is_quantised(buffer.dtype) ? std::llround(buffer.volume()) : bytes / byte_width(buffer.dtype),
          excess);
  }

  const Plan& plan_;
  const Nest& nest_;
  const Extents& extents_;
  std::span<const std::int64_t> counts_;
  std::span<const SplitBounds> splits_;
  std::vector<const Linear*> margins_;  // none is negative where the nest runs
};

}  // namespace

void check_bounds(const Plan& plan, const Nest& nest, std::span<const std::int64_t> counts) {
  BoundsCheck(plan, nest, nest.extents(), counts, {}).run();
}

void check_bounds(const Plan& plan, const Kernel& kernel, std::span<const std::int64_t> counts) {
  PerSplit<SplitBounds> every_tile;
  for (const Split& split : kernel.splits) {
    // A tile that is cut short at run time reaches no further than a full one would that ended with the
    // split.
    const std::int64_t last = split.length ? split.extent - split.tile : (split.tiles() - 1) * split.tile;
    every_tile.push_back({{0, split.chunks() - 1}, {0, split.run - 1}, {0, last}});
  }
  for (const Kernel::Stage& stage : kernel.stages) {
    ensure(stage.loops.size() == kernel.splits.size(), "a stage knows of each split");
    const std::vector<SplitId> tails = kernel.tails_of(stage);
    const std::size_t variants = std::size_t{1} << tails.size();
    ensure(stage.variants.empty() || stage.variants.size() == variants,
           "a stage has a variant for each tail");
    for (std::size_t variant = 0; variant < variants; ++variant) {
      PerSplit<SplitBounds> tiles = every_tile;
      for (std::size_t n = 0; n < tails.size(); ++n) {
        Interval& origin = tiles[tails[n]].origin;
        origin = (variant >> n) % 2 == 1 ? Interval{origin.greatest, origin.greatest}
                                         : Interval{0, origin.greatest - kernel.splits[tails[n]].tile};
      }
      const std::span<const SplitBounds> splits(tiles.data(), tiles.size());
      BoundsCheck(plan, stage.nest, kernel.extents_of(stage, variant), counts, splits).run();
      if (!stage.variants.empty())
        BoundsCheck(plan, stage.variants[variant], stage.variants[variant].extents(), counts, splits).run();
    }
  }
}

}  // namespace rosetta::plan
