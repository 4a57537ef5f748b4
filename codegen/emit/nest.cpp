#include "codegen/emit/nest.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "codegen/emit/accumulators.h"
#include "codegen/emit/transfers.h"

namespace rosetta::emit {
namespace {

using llvm::Value;
using plan::LoopId;
using Strip = plan::ScheduledNest::Strip;

constexpr std::int64_t kFewRows = 8;

class NestEmitter {
 public:
  NestEmitter(FunctionContext& context, const plan::ScheduledNest& nest, std::span<const TileWriter> writers)
      : context_(context),
        builder_(context.builder),
        nest_(nest),
        tile_(context, nest),
        transfers_(context, nest.transfers, writers) {}

  void run() {
    if (nest_.schedule.slab == 0) return emit_tiles();
    emit_loop(builder_, builder_.getInt64(0), end_of_tiles(nest_.inner[0]), nest_.schedule.slab,
              [&](Value* begin) {
                slab_ = begin;
                emit_tiles();
              });
  }

 private:
  void emit_tiles() {
    if (!nest_.transfers.loop.valid()) transfers_.emit_burst();
    emit_loops(nest_.outer, [&] {
      if (nest_.reduces()) reduce();
      tile_.store(/*inside=*/false, slab_ ? builder_.CreateIsNotNull(slab_) : nullptr);
    });
  }

  // Of a loop that has a length.
  Value* iterations(LoopId loop) {
    const plan::NestLoop& own = nest_.loops[loop];
    Value* all = context_.value(*own.length);
    return own.end ? lesser(builder_, context_.value(own.end->at), all) : all;
  }

  // Where a loop's full tiles end.
  Value* end_of_tiles(LoopId loop) {
    const std::int64_t tile = nest_.schedule.tile(loop);
    if (nest_.loops[loop].length)
      return builder_.CreateMul(builder_.CreateUDiv(iterations(loop), builder_.getInt64(tile)),
                                builder_.getInt64(tile));
    Value* end = builder_.getInt64(nest_.loops[loop].extent / tile * tile);
    return nest_.loops[loop].end ? lesser(builder_, context_.value(nest_.loops[loop].end->at), end) : end;
  }

  void reduce() {
    if (!nest_.inner.empty()) tile_.hoist();
    if (nest_.prefetches_results) tile_.prefetch_results();
    accumulators_.emplace(context_, nest_, tile_);
    emit_loops(nest_.inner, [&] {
      accumulators_->add_terms();
      tile_.store(/*inside=*/true);
    });
    if (!nest_.running || nest_.reduced() == 0) accumulators_->finish();
    accumulators_.reset();
  }

  void end_strip(const Strip& strip) {
    if (strip.total) accumulators_->end_block(*strip.total);
  }

  void emit_strips(LoopId loop, std::span<const Strip> strips, Value* start, Value* end,
                   std::vector<Value*>& carried, const std::function<void(Value*, Value*)>& tiles) {
    if (strips.empty()) {
      if (loop == nest_.transfers.loop && !nest_.transfers.at_every_turn) transfers_.emit_burst();
      return tiles(start, end);
    }
    const std::int64_t length = strips.back().turns * nest_.schedule.tile(loop);
    const bool is_full = !slab_ && !nest_.loops[loop].end && !nest_.loops[loop].length &&
                         nest_.loops[loop].extent % length == 0;
    emit_loop(builder_, start, end, length, carried, [&](Value* begin) {
      Value* stop = builder_.CreateNSWAdd(begin, builder_.getInt64(length));
      emit_strips(loop, strips.first(strips.size() - 1), begin, is_full ? stop : lesser(builder_, stop, end),
                  carried, tiles);
      end_strip(strips.back());
    });
  }

  void emit_loops(std::span<const LoopId> loops, const std::function<void()>& body) {
    if (nest_.condition.valid() && !tested_ && tile_.can_compute(nest_.condition)) {
      tested_ = true;
      emit_if(builder_, tile_.value(nest_.condition, 0), [&] { emit_loops(loops, body); });
      tested_ = false;
      return;
    }
    if (loops.empty()) return body();
    const LoopId loop = loops.front();
    const std::int64_t extent = nest_.loops[loop].extent;
    const std::int64_t tile = nest_.schedule.tile(loop);
    const std::int64_t whole = extent / tile * tile;
    const auto piece = [&](Value* start, std::int64_t count) {
      if (loop == nest_.transfers.loop && nest_.transfers.at_every_turn) transfers_.emit_burst();
      tile_.within(loop, {start, count, tile}, [&] { emit_loops(loops.subspan(1), body); });
    };
    std::vector<Value*> nothing;
    std::vector<Value*>& carried = accumulators_ ? accumulators_->registers : nothing;
    const auto tiles = [&](Value* begin, Value* end) {
      emit_loop(builder_, begin, end, tile, carried, [&](Value* start) { piece(start, tile); });
    };

    if (extent > tile || nest_.loops[loop].length) tile_.hoist();
    const bool in_slab = slab_ && plan::has(nest_.reduced(), loop);
    Value* start = in_slab ? slab_ : builder_.getInt64(0);
    Value* end = end_of_tiles(loop);
    if (in_slab)
      end = lesser(builder_, end, builder_.CreateNSWAdd(slab_, builder_.getInt64(nest_.schedule.slab)));
    const auto full_tiles = [&] {
      if (!nest_.strips[loop].empty()) {
        emit_strips(loop, nest_.strips[loop], start, end, carried, tiles);
      } else if (whole > tile) {
        tiles(start, end);
      } else if (whole == tile) {
        piece(builder_.getInt64(0), tile);
      }
    };
    if (nest_.loops[loop].length && tile > 1) {
      if (whole > 0) emit_if(builder_, builder_.CreateIsNotNull(end), carried, full_tiles);
      return emit_rest(loop, end, carried, [&] { emit_loops(loops.subspan(1), body); });
    }
    full_tiles();
    if (whole == extent) return;
    const auto tail = [&] {
      piece(builder_.getInt64(whole), extent - whole);
      for (const Strip& strip : nest_.strips[loop]) end_strip(strip);
    };
    if (!nest_.loops[loop].end) return tail();
    emit_if(builder_, builder_.CreateICmpSGT(context_.value(nest_.loops[loop].end->at), end), carried, tail);
  }

  // The iterations after a loop's full tiles, which are counted at run time.
  void emit_rest(LoopId loop, Value* first, std::vector<Value*>& carried, const std::function<void()>& body) {
    Value* stop = iterations(loop);
    Value* rest = builder_.CreateSub(stop, first);
    const plan::Schedule& schedule = nest_.schedule;
    const std::int64_t most = std::min(schedule.tile(loop) - 1, nest_.loops[loop].extent);
    const bool is_product = schedule.compute_bound && !plan::has(nest_.reduced(), loop);
    const auto piece_if = [&](Value* wanted, const RegisterTile::OpenLoop& piece) {
      emit_if(builder_, wanted, carried, [&] { tile_.within(loop, piece, body); });
    };
    emit_if(builder_, builder_.CreateIsNotNull(rest), carried, [&] {
      if (loop == schedule.lane) {
        emit_loop(builder_, first, stop, schedule.width, carried, [&](Value* start) {
          Value* lanes = lesser(builder_, builder_.CreateSub(stop, start), builder_.getInt64(schedule.width));
          tile_.within(loop, {start, schedule.width, schedule.width, lanes}, body);
        });
      } else if (is_product && most < kFewRows && std::popcount(nest_.varying()) <= 2 &&
                 !plan::has(nest_.varying(), schedule.lane)) {
        // Each pass over a product's panel takes at least half as long as a full one, so it makes just one.
        for (std::int64_t rows = 1; rows <= most; ++rows)
          piece_if(builder_.CreateICmpEQ(rest, builder_.getInt64(rows)), {first, rows, schedule.tile(loop)});
      } else if (is_product) {
        for (auto rows = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(most)));
             rows > 0; rows /= 2) {
          Value* start = builder_.CreateAdd(first, builder_.CreateAnd(rest, -2 * rows));
          piece_if(builder_.CreateIsNotNull(builder_.CreateAnd(rest, rows)), {start, rows});
        }
      } else {
        emit_loop(builder_, first, stop, 1, carried,
                  [&](Value* start) { tile_.within(loop, {start, 1}, body); });
      }
      for (const Strip& strip : nest_.strips[loop]) end_strip(strip);
    });
  }

  FunctionContext& context_;
  Builder& builder_;
  const plan::ScheduledNest& nest_;
  RegisterTile tile_;
  TransferEmitter transfers_;
  Value* slab_ = nullptr;  // where the present one begins
  bool tested_ = false;    // the nest's condition holds here

  std::optional<Accumulators> accumulators_;
};

}  // namespace

void emit_nest(FunctionContext& context, const plan::ScheduledNest& nest,
               std::span<const TileWriter> writers) {
  NestEmitter(context, nest, writers).run();
}

}  // namespace rosetta::emit
