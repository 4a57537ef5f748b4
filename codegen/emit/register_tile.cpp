#include "codegen/emit/register_tile.h"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>

#include "base/error.h"
#include "codegen/plan/cpu/cost.h"

namespace rosetta::emit {

using llvm::Value;
using plan::bit;
using plan::Expr;
using plan::ExprId;
using plan::has;
using plan::LoopId;
using plan::LoopMask;
using plan::Var;
using plan::Walk;

RegisterTile::RegisterTile(FunctionContext& context, const plan::ScheduledNest& nest)
    : context_(context),
      builder_(context.builder),
      nest_(nest),
      schedule_(nest.schedule),
      masks_(dependence(nest)),
      hoistable_(nest.reduced() != 0 ? needed_inside(nest, masks_)
                                     : std::vector<bool>(nest.exprs.size(), true)),
      radix_(nest.rank()),
      open_(nest.rank()) {
  for (const Walk& walk : walks_of(context.plan, nest)) walks_[walk.access] = walk;
  // The longest side of the tile varies slowest, so only the shorter sides' operands need stay in registers.
  // So do lanes whose vectors share their sums.
  std::vector<LoopId> sides = nest.loops.all_ids();
  std::ranges::stable_sort(sides, {}, [&](LoopId loop) {
    return std::pair(loop == schedule_.lane && schedule_.vectors_per_sum > 1, schedule_.unroll[loop]);
  });
  for (const LoopId loop : sides) {
    radix_[loop] = size_;
    size_ *= schedule_.unroll[loop];
  }
  values_.resize(nest.exprs.size() * size_);
}

void RegisterTile::within(LoopId loop, const OpenLoop& iterations, const std::function<void()>& body) {
  const std::size_t before = remembered_.size();
  open_[loop] = iterations;
  opened_ |= bit(loop);
  body();
  opened_ &= ~bit(loop);
  for (; remembered_.size() > before; remembered_.pop_back()) *remembered_.back() = nullptr;
}

void RegisterTile::hoist() {
  for (std::size_t at = 0; at < masks_.size(); ++at) {
    if (!hoistable_[at] || !can_compute(ExprId(at))) continue;
    for (const Cell cell : cells(masks_[at])) value(ExprId(at), cell);
  }
}

int RegisterTile::count(LoopId loop) const {
  if (!has(opened_, loop)) return schedule_.unroll[loop];
  return static_cast<int>(plan::divide_up(open_[loop].count, loop == schedule_.lane ? schedule_.width : 1));
}

std::int64_t RegisterTile::iteration(Cell cell, LoopId loop) const {
  return std::int64_t{coordinate(cell, loop)} * (loop == schedule_.lane ? schedule_.width : 1);
}

std::vector<RegisterTile::Cell> RegisterTile::cells(LoopMask loops) const {
  std::vector<Cell> found = {0};
  for (const LoopId loop : plan::loops_in(loops & nest_.all_loops())) {
    const std::size_t known = found.size();
    for (int step = 1; step < count(loop); ++step) {
      for (std::size_t at = 0; at < known; ++at) found.push_back(found[at] + step * radix_[loop]);
    }
  }
  std::ranges::sort(found);
  return found;
}

RegisterTile::Cell RegisterTile::restricted(Cell cell, LoopMask loops) const {
  for (const LoopId loop : nest_.loops.ids()) {
    if (!has(loops, loop)) cell -= coordinate(cell, loop) * radix_[loop];
  }
  return cell;
}

ActiveLanes RegisterTile::lanes(Cell cell) const {
  if (!has_lanes(opened_)) return {schedule_.width, schedule_.width};
  const std::int64_t left = open_[schedule_.lane].count - iteration(cell, schedule_.lane);
  return {schedule_.width, static_cast<int>(std::min<std::int64_t>(left, schedule_.width)),
          open_[schedule_.lane].lanes};
}

Value*& RegisterTile::slot(ExprId id, Cell cell) {
  return values_[id.index() * size_ + restricted(cell, masks_[id.index()])];
}

Value* RegisterTile::remember(Value*& slot, Value* value) {
  remembered_.push_back(&slot);
  return slot = value;
}

Value* RegisterTile::value(ExprId id, Cell cell) {
  Value*& known = slot(id, cell);
  return known ? known : remember(known, compute(id, restricted(cell, masks_[id.index()])));
}

Value* RegisterTile::vector(ExprId id, Cell cell) {
  return schedule_.lane.valid() ? spread(builder_, value(id, cell), schedule_.width) : value(id, cell);
}

Unscaled RegisterTile::unscaled(ExprId id, Cell cell) {
  return quantised_place(walks_.at(&nest_[id].access), cell).unscaled(schedule_.width);
}

bool RegisterTile::is_zero_padded(ExprId id) const {
  if (nest_[id].kind != Expr::Kind::Load) return false;
  const Walk& walk = walks_.at(&nest_[id].access);
  return walk.strides[schedule_.lane] == 1 && !is_quantised(walk.dtype);
}

Value* RegisterTile::compute(ExprId id, Cell cell) {
  const Expr& expr = nest_[id];
  if (const int vectors = interleave_count(expr); vectors > 1 && has_lanes(masks_[id.index()]))
    return compute_interleaved(id, cell, vectors);
  std::vector<Value*> operands;
  for (const ExprId operand : expr.operands) {
    operands.push_back(has_lanes(masks_[id.index()]) ? vector(operand, cell) : value(operand, cell));
  }
  switch (expr.kind) {
    case Expr::Kind::Constant: return constant_of(builder_, expr);
    case Expr::Kind::Stream:
      return builder_.CreateAdd(
          builder_.CreateLoad(builder_.getInt64Ty(), context_.state_field(offsetof(CallState, stream))),
          builder_.getInt64(expr.constant));
    case Expr::Kind::Index: return index(expr.linear, cell, builder_.getInt64Ty());
    case Expr::Kind::Compare: {
      Value* difference = index(expr.linear, cell, builder_.getInt32Ty());
      return apply(context_, expr.op, {llvm::Constant::getNullValue(difference->getType()), difference}, {},
                   {});
    }
    case Expr::Kind::Load: {
      const Walk& walk = walks_.at(&expr.access);
      const LoopId transposed = walk.transposed_loop(schedule_);
      const auto typed = [&](Value* loaded) {
        return is_real(expr.type) ? convert(builder_, loaded, expr.type) : loaded;
      };
      if (!transposed.valid()) return typed(load(walk, cell, 1)[0]);
      const Cell first = restricted(cell, ~bit(transposed));
      std::vector<Value*> columns = load(walk, first, count(transposed));
      for (Value*& column : columns) column = typed(column);
      for (int column = 0; column < count(transposed); ++column)
        define(id, first + column * radix_[transposed], columns[column]);
      return columns[coordinate(cell, transposed)];
    }
    case Expr::Kind::Convert: return convert(builder_, operands[0], expr.type);
    case Expr::Kind::Map:
      if (plan::is_draw(expr.op)) return draw(context_, expr, operands[0], operands[1]);
      return apply(context_, expr.op, operands, expr.check, lanes(cell));
    case Expr::Kind::CheckIndex: return check_index(context_, expr, operands[0], lanes(cell));
    case Expr::Kind::Reduce: break;
  }
  throw InternalError("a reduction is read before it has run");
}

// Takes this cell and the next few as one long vector, whose instructions LLVM then deals out in turn.
Value* RegisterTile::compute_interleaved(ExprId id, Cell cell, int vectors) {
  std::vector<Cell> group = cells(masks_[id.index()]);
  std::erase_if(group, [&](Cell other) { return other < cell || slot(id, other) != nullptr; });
  group.resize(std::min<std::size_t>(group.size(), vectors));
  std::vector<Value*> joined;
  for (const ExprId operand : nest_[id].operands) {
    std::vector<Value*> parts;
    for (const Cell member : group) parts.push_back(vector(operand, member));
    joined.push_back(parts.size() == 1 ? parts[0] : llvm::concatenateVectors(builder_, parts));
  }
  Value* results = apply(context_, nest_[id].op, joined, {}, {});
  for (std::size_t at = 0; at < group.size(); ++at) {
    const auto own = llvm::createSequentialMask(at * schedule_.width, schedule_.width, 0);
    define(id, group[at], builder_.CreateShuffleVector(results, own));
  }
  return slot(id, cell);
}

Value* RegisterTile::index(const plan::Linear& linear, Cell cell, llvm::IntegerType* type) {
  std::int64_t offset = linear.offset();
  Value* sum = builder_.getInt64(0);
  for (const auto& [var, stride] : linear.terms()) {
    const bool own = var.kind == Var::Kind::Local;
    if (own) offset += iteration(cell, var.loop()) * stride;
    sum = builder_.CreateAdd(
        builder_.CreateMul(own ? open_[var.loop()].start : context_.value(var), builder_.getInt64(stride)),
        sum);
  }
  sum = builder_.CreateTrunc(sum, type);
  const std::int64_t step = linear.stride(local(schedule_.lane));
  llvm::Constant* first = llvm::ConstantInt::getSigned(type, offset);
  if (step == 0) return builder_.CreateAdd(sum, first);
  Value* offsets = builder_.CreateAdd(spread(builder_, first, schedule_.width), lanes(cell).ramp(type, step));
  return builder_.CreateAdd(spread(builder_, sum, schedule_.width), offsets);
}

// Where the tile's first cell is, but for computed indices. Outer loops come first, so that LLVM can hoist
// them.
Value* RegisterTile::origin(const Walk& walk) {
  const plan::Access& access = *walk.access;
  Value*& known = origins_[&access];
  if (known) return known;
  Value* pointer = context_.base(access.buffer);
  const auto advance = [&](Value* count, std::int64_t stride) {
    pointer = builder_.CreatePtrAdd(
        pointer, builder_.CreateMul(count, builder_.getInt64(stride * walk.element_bytes)));
  };
  for (const auto& [var, stride] : access.flat.terms()) {
    if (var.kind != Var::Kind::Local && var.kind != Var::Kind::Value) advance(context_.value(var), stride);
  }
  for (const LoopId loop : schedule_.order) {
    const std::int64_t stride = access.flat.stride(local(loop));
    if (stride == 0) continue;
    advance(open_[loop].start, stride);
    if (loop == access.panel_loop && open_[loop].multiple != walk.panel) {
      advance(builder_.CreateURem(open_[loop].start, builder_.getInt64(walk.panel)), 1 - stride);
    }
  }
  return remember(known, pointer);
}

StridedBlock RegisterTile::block(const Walk& walk, Cell cell) {
  const plan::Linear& element = walk.access->flat;
  StridedBlock found{.start = origin(walk),
                     .element = stored_type(builder_, context_.plan[walk.access->buffer].dtype),
                     .lanes = lanes(cell),
                     .has_quick_masks = context_.target.has_avx512};
  std::int64_t offset = element.offset();
  for (const auto& [var, stride] : element.terms()) {
    if (var.kind == Var::Kind::Local) offset += iteration(cell, var.loop()) * walk.strides[var.loop()];
    if (var.kind != Var::Kind::Value || has_lanes(masks_[var.index])) continue;
    Value* elements = builder_.CreateMul(value(ExprId(var.index), cell), builder_.getInt64(stride));
    found.start = builder_.CreateGEP(found.element, found.start, elements);
  }
  found.start = at_offset(builder_, found.start, offset * walk.element_bytes);
  if (has_lanes(walk.loops)) found.stride = walk.strides[schedule_.lane];
  return found;
}

Value* RegisterTile::lane_addresses(const Walk& walk, Cell cell) {
  const StridedBlock first = block(walk, cell);
  Value* offsets = first.lanes.ramp(builder_.getInt64Ty(), first.stride);
  for (const auto& [var, stride] : walk.access->flat.terms()) {
    if (var.kind != Var::Kind::Value || !has_lanes(masks_[var.index])) continue;
    Value* step = llvm::ConstantInt::getSigned(offsets->getType(), stride);
    offsets = builder_.CreateAdd(builder_.CreateMul(value(ExprId(var.index), cell), step), offsets);
  }
  return builder_.CreateGEP(first.element, first.start, offsets);
}

// Of the cell's first lane, but for an index that is computed for each lane.
QuantisedPlace RegisterTile::quantised_place(const Walk& walk, Cell cell) {
  QuantisedPlace place(context_, walk.access->buffer, walk.access->flat.offset());
  for (const auto& [var, stride] : walk.access->flat.terms()) {
    if (var.kind == Var::Kind::Local) {
      place.add(open_[var.loop()].start, stride, open_[var.loop()].multiple);
      place.add(iteration(cell, var.loop()) * stride);
    } else if (var.kind != Var::Kind::Value) {
      place.add(context_.value(var), stride, context_.multiple(var));
    } else if (!has_lanes(masks_[var.index])) {
      place.add(value(ExprId(var.index), cell), stride);
    }
  }
  return place;
}

std::vector<Value*> RegisterTile::load_quantised(const Walk& walk, Cell cell, int columns) {
  const QuantisedPlace first = quantised_place(walk, cell);
  if (!has_lanes(walk.loops)) return {builder_.CreateExtractElement(first.decode(1), std::uint64_t{0})};
  const ActiveLanes active = lanes(cell);
  const std::int64_t stride = walk.strides[schedule_.lane];
  if (stride == 1 && !has_lanes(walk.computed) && first.is_multiple_of(active.width))
    return {first.decode(active.width)};
  return columns_of_rows(builder_, active, columns, [&](int lane, int width) {
    QuantisedPlace row = first;
    Value* own = active.nearest(builder_, lane);
    row.add(own, stride);
    for (const auto& [var, step] : walk.access->flat.terms()) {
      if (var.kind == Var::Kind::Value && has_lanes(masks_[var.index]))
        row.add(builder_.CreateExtractElement(value(ExprId(var.index), cell), own), step);
    }
    return row.decode(width, columns);
  });
}

std::vector<Value*> RegisterTile::load(const Walk& walk, Cell cell, int columns) {
  if (is_quantised(walk.dtype)) return load_quantised(walk, cell, columns);
  const StridedBlock place = block(walk, cell);
  std::vector<Value*> loaded;
  if (!has_lanes(walk.loops)) {
    loaded = {builder_.CreateLoad(place.element, place.start)};
  } else if (has_lanes(walk.computed)) {
    auto* type = llvm::FixedVectorType::get(place.element, schedule_.width);
    loaded = {builder_.CreateMaskedGather(type, lane_addresses(walk, cell), llvm::Align(walk.element_bytes),
                                          place.lanes.mask(builder_), llvm::Constant::getNullValue(type))};
  } else {
    loaded = load_columns(builder_, place, columns);
  }
  for (Value*& column : loaded) column = widened(context_, column, walk.dtype);
  return loaded;
}

void RegisterTile::write(const Walk& walk, Cell cell, std::vector<Value*> columns) {
  const StridedBlock place = block(walk, cell);
  for (Value*& column : columns) {
    if (has_lanes(walk.loops)) column = spread(builder_, column, schedule_.width);
    if (walk.element_bytes == 1)
      column = builder_.CreateTrunc(column, column->getType()->getWithNewBitWidth(8));
  }
  if (!has_lanes(walk.loops)) {
    builder_.CreateStore(columns[0], place.start);
  } else if (has_lanes(walk.computed)) {
    builder_.CreateMaskedScatter(columns[0], lane_addresses(walk, cell), llvm::Align(walk.element_bytes),
                                 place.lanes.mask(builder_));
  } else {
    store_columns(builder_, place, std::move(columns));
  }
}

void RegisterTile::prefetch_results() {
  for (const plan::Store& store : nest_.stores) {
    const Walk& walk = walks_.at(&store.access);
    for (const Cell cell : cells(walk.loops)) emit_prefetch(builder_, block(walk, cell).start);
  }
}

void RegisterTile::store(bool inside, Value* adds) {
  std::vector<const plan::Store*> due;
  for (const plan::Store& store : nest_.stores) {
    if (((walks_.at(&store.access).loops & nest_.reduced()) != 0) == inside) due.push_back(&store);
  }
  const LoopMask loops = nest_.all_loops() & ~(inside ? 0 : nest_.reduced());
  for (const Cell cell : cells(loops)) {
    for (const plan::Store* store : due) value(store->value, cell);
  }
  for (const plan::Store* store : due) {
    const Walk& walk = walks_.at(&store->access);
    const LoopId transposed = walk.transposed_loop(schedule_);
    for (const Cell cell : cells(loops & ~bit(transposed))) {
      std::vector<Value*> columns = {value(store->value, cell)};
      for (int column = 1; transposed.valid() && column < count(transposed); ++column) {
        columns.push_back(value(store->value, cell + column * radix_[transposed]));
      }
      if (store->adds) {
        Value* added = has_lanes(walk.loops) ? vector(store->value, cell) : columns[0];
        columns = {
            apply(context_, store->adds_by, {load(walk, cell, 1)[0], added}, store->check, lanes(cell))};
      }
      if (adds) {
        const std::vector<Value*> earlier = load(walk, cell, static_cast<int>(columns.size()));
        for (std::size_t n = 0; n < columns.size(); ++n) {
          columns[n] = builder_.CreateSelect(
              adds, apply(context_, ScalarOp::Add, {earlier[n], columns[n]}, {}, {}), columns[n]);
        }
      }
      write(walk, cell, std::move(columns));
    }
  }
}

}  // namespace rosetta::emit
