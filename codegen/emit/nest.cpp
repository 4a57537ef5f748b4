#include "codegen/emit/nest.h"

#include <algorithm>
#include <optional>

#include "codegen/emit/accumulators.h"
#include "codegen/emit/prefetcher.h"

namespace rosetta::emit {
namespace {

using llvm::Value;

// A float takes this many terms in a row before its sum moves to double precision. Blocks of 32 keep a sum of
// equal terms, the worst case, within 3e-7.
constexpr std::int64_t kBlock = 32;
constexpr std::int64_t kLongestUnblocked = 48;

constexpr double kLongestBurst = 10;  // prefetches; more would fill the queue that loads wait in

class NestEmitter {
 public:
  NestEmitter(Surroundings& around, const plan::Nest& nest)
      : around_(around), builder_(around.builder), nest_(nest), tile_(around, nest) {
    // A loop of one tile is no loop, and opening it first lets more be hoisted.
    for (const int loop : nest.schedule.order) {
      if (turns(loop) == 1) outer_.push_back(loop);
    }
    for (const int loop : nest.schedule.order) {
      if (turns(loop) > 1) (plan::has(nest.reduced(), loop) ? inner_ : outer_).push_back(loop);
    }
    if (!nest.schedule.compute_bound && !nest.running) choose_blocks();
  }

  void run() {
    const double tiles = all_turns(outer_);
    prefetches_inside_ = !inner_.empty() && Prefetcher::lines(nest_.prefetches) > kLongestBurst * tiles;
    prefetcher_.emplace(around_, nest_.prefetches, tiles * (prefetches_inside_ ? all_turns(inner_) : 1));
    emit_loops(outer_, [&] {
      if (!prefetches_inside_) prefetcher_->emit_turn();
      if (nest_.reduces()) reduce();
      tile_.store(/*inside=*/false);
    });
  }

 private:
  std::int64_t turns(int loop) const {
    return plan::divide_up(nest_.loops[loop].extent, nest_.schedule.tile(loop));
  }

  double all_turns(const std::vector<int>& loops) const {
    double product = 1;
    for (const int loop : loops) product *= static_cast<double>(turns(loop));
    return product;
  }

  void choose_blocks() {
    const bool sums_floats = std::ranges::any_of(nest_.exprs, [](const plan::Expr& expr) {
      return expr.kind == plan::Expr::Kind::Reduce && expr.op == ScalarOp::Add &&
             expr.type == plan::ValueType::F32;
    });
    std::int64_t terms = 1;
    for (int loop = 0; loop < nest_.rank(); ++loop) {
      if (plan::has(nest_.reduced(), loop) && loop != nest_.schedule.lane)
        terms *= nest_.schedule.unroll[loop];
    }
    for (auto loop = inner_.rbegin(); loop != inner_.rend(); ++loop) {
      if (blocked_ < 0 && terms * turns(*loop) > kBlock) {
        blocked_ = *loop;
        block_ = std::max<std::int64_t>(1, kBlock / terms);
      }
      terms *= turns(*loop);
    }
    if (!sums_floats || terms <= kLongestUnblocked) blocked_ = -1;
  }

  void reduce() {
    if (!inner_.empty()) tile_.hoist();
    accumulators_.emplace(around_, nest_, tile_, blocked_ >= 0);
    emit_loops(inner_, [&] {
      if (prefetches_inside_) prefetcher_->emit_turn();
      accumulators_->add_terms();
      tile_.store(/*inside=*/true);
    });
    if (!nest_.running || nest_.reduced() == 0) accumulators_->finish();
    accumulators_.reset();
  }

  void emit_loops(std::span<const int> loops, const std::function<void()>& body) {
    if (nest_.condition.valid() && !tested_ && tile_.can_compute(nest_.condition)) {
      tested_ = true;
      emit_if(builder_, tile_.value(nest_.condition, 0), [&] { emit_loops(loops, body); });
      tested_ = false;
      return;
    }
    if (loops.empty()) return body();
    const int loop = loops.front();
    const std::int64_t extent = nest_.loops[loop].extent;
    const std::int64_t tile = nest_.schedule.tile(loop);
    const std::int64_t whole = extent / tile * tile;
    const auto piece = [&](Value* start, std::int64_t count) {
      tile_.within(loop, start, count, [&] { emit_loops(loops.subspan(1), body); });
    };
    std::vector<Value*> nothing;
    std::vector<Value*>& carried = accumulators_ ? accumulators_->registers : nothing;
    const auto tiles = [&](Value* begin, Value* end) {
      emit_loop(builder_, begin, end, tile, carried, [&](Value* start) { piece(start, tile); });
    };

    if (extent > tile) tile_.hoist();
    if (loop == blocked_) {
      emit_loop(builder_, builder_.getInt64(0), builder_.getInt64(whole), block_ * tile, carried,
                [&](Value* begin) {
                  Value* end = builder_.CreateNSWAdd(begin, builder_.getInt64(block_ * tile));
                  tiles(begin,
                        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, end, builder_.getInt64(whole)));
                  accumulators_->end_block();
                });
    } else if (whole > tile) {
      tiles(builder_.getInt64(0), builder_.getInt64(whole));
    } else if (whole == tile) {
      piece(builder_.getInt64(0), tile);
    }
    if (whole == extent) return;
    piece(builder_.getInt64(whole), extent - whole);
    if (loop == blocked_) accumulators_->end_block();
  }

  Surroundings& around_;
  Builder& builder_;
  const plan::Nest& nest_;
  Tile tile_;
  std::vector<int> outer_;
  std::vector<int> inner_;          // the reduced loops of more than one tile
  int blocked_ = -1;                // the loop that sums are blocked along
  std::int64_t block_ = 0;          // its turns in a block
  bool tested_ = false;             // the nest's condition holds here
  bool prefetches_inside_ = false;  // the reduction
  std::optional<Prefetcher> prefetcher_;
  std::optional<Accumulators> accumulators_;
};

}  // namespace

void emit_nest(Surroundings& around, const plan::Nest& nest) { NestEmitter(around, nest).run(); }

}  // namespace rosetta::emit
