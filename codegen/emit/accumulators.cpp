#include "codegen/emit/accumulators.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "codegen/plan/cpu/scales.h"

namespace rosetta::emit {

using llvm::Value;
using plan::Expr;
using plan::ValueType;

constexpr int kVectorsInFlight = 8;

Accumulators::Accumulators(FunctionContext& context, const plan::ScheduledNest& nest, RegisterTile& tile)
    : context_(context),
      builder_(context.builder),
      nest_(nest),
      tile_(tile),
      apart_(~nest.schedule.chained(nest.reduced(), nest.extents())),
      cells_(tile.cells(apart_)) {
  std::erase_if(cells_, [&](RegisterTile::Cell cell) { return owner(cell) != cell; });
  for (std::size_t at = 0; at < nest.exprs.size(); ++at) {
    const Expr& expr = nest.exprs[at];
    if (expr.kind != Expr::Kind::Reduce) continue;
    const std::size_t totals = expr.is_float_sum() ? nest.totals.size() : 0;
    reductions_.push_back({plan::ExprId(at), registers.size(), totals});
    const auto add_registers = [&](ValueType type) {
      registers.insert(registers.end(), cells_.size(), start(type, expr.op));
    };
    add_registers(expr.is_float_sum() && nest.summation == plan::Summation::InDouble ? ValueType::F64
                                                                                     : expr.type);
    for (std::size_t block = 0; block < totals; ++block) add_registers(nest.totals[block]);
  }
}

RegisterTile::Cell Accumulators::owner(RegisterTile::Cell cell) const {
  if (!plan::has(nest_.reduced(), nest_.schedule.lane)) return cell;
  const int vector = tile_.vector_of(cell);
  const int sum = vector % nest_.schedule.lane_sums();
  return tile_.along_lanes(cell, sum - sum % nest_.vectors_per_scale - vector);
}

Value* Accumulators::start(ValueType type, ScalarOp op) const {
  Value* identity = constant_of(builder_, plan::identity_expr(type, op));
  return nest_.schedule.lane.valid() ? spread(builder_, identity, nest_.schedule.width) : identity;
}

Value* Accumulators::combined(const Expr& reduce, Value* a, Value* b) {
  return apply(context_, reduce.op, {a, b}, reduce.check, {});
}

Value* Accumulators::with_term(const Expr& reduce, Value* so_far, RegisterTile::Cell cell) {
  const ActiveLanes lanes = tile_.lanes(cell);
  const bool masked =
      lanes.is_partial() && (plan::has(nest_.reduced(), nest_.schedule.lane) || reduce.check.valid());
  if (context_.target.has_fma && nest_.sums_products(reduce)) {
    // Masking the factors rather than the sum leaves the accumulator in its register.
    const auto factor = [&](std::size_t n) {
      const plan::ExprId id = nest_[reduce.operands[0]].operands[n];
      Value* value = tile_.vector(id, cell);
      if (!masked || tile_.is_zero_padded(id)) return value;
      return builder_.CreateSelect(lanes.mask(builder_), value,
                                   llvm::Constant::getNullValue(value->getType()));
    };
    return builder_.CreateIntrinsic(llvm::Intrinsic::fma, {so_far->getType()},
                                    {factor(0), factor(1), so_far});
  }
  Value* term = tile_.vector(reduce.operands[0], cell);
  if (term->getType() != so_far->getType()) term = convert(builder_, term, ValueType::F64);
  if (nest_.adds_by_multiplying && reduce.op == ScalarOp::Add && reduce.type != ValueType::Whole && !masked) {
    Value* one = builder_.CreateArithmeticFence(llvm::ConstantFP::get(term->getType(), 1), term->getType());
    return builder_.CreateIntrinsic(llvm::Intrinsic::fma, {term->getType()}, {term, one, so_far});
  }
  const bool is_first = reduce.op != ScalarOp::Add && so_far == start(reduce.type, reduce.op);
  Value* next = is_first ? term : apply(context_, reduce.op, {so_far, term}, reduce.check, lanes);
  return masked ? builder_.CreateSelect(lanes.mask(builder_), next, so_far) : next;
}

Value* Accumulators::with_scaled_terms(const Expr& reduce, Value* so_far, RegisterTile::Cell first) {
  const std::vector<plan::ExprId>& factors = nest_[reduce.operands[0]].operands;
  const std::size_t scaled = plan::scaled_factor(context_.plan, nest_, reduce).value();
  llvm::Type* type = so_far->getType();
  Unscaled weights;
  Value* sum = nullptr;
  for (int vector = 0; vector < nest_.vectors_per_scale; ++vector) {
    const RegisterTile::Cell cell = tile_.along_lanes(first, vector);
    weights = tile_.unscaled(factors[scaled], cell);
    Value* other = tile_.vector(factors[1 - scaled], cell);
    if (weights.is_whole)
      other = builder_.CreateFMul(other, llvm::ConstantFP::get(type, 1 / Unscaled::kFractions));
    sum = sum ? builder_.CreateIntrinsic(llvm::Intrinsic::fma, {type}, {weights.fraction, other, sum})
              : builder_.CreateFMul(weights.fraction, other);
  }
  return builder_.CreateIntrinsic(llvm::Intrinsic::fma, {type}, {sum, weights.scale, so_far});
}

void Accumulators::add_terms() {
  int barrier = kVectorsInFlight;  // the vector that the next one comes before
  for (const RegisterTile::Cell cell : tile_.cells(nest_.all_loops())) {
    if (nest_.vectors_per_scale > 1 && tile_.vector_of(cell) % nest_.vectors_per_scale != 0) continue;
    // LLVM would otherwise widen all of a long block first, and spill it.
    if (nest_.schedule.vectors_per_sum > 1 && tile_.vector_of(cell) == barrier) {
      emit_scheduling_barrier(builder_);
      barrier += kVectorsInFlight;
    }
    const auto own = std::ranges::lower_bound(cells_, owner(tile_.restricted(cell, apart_))) - cells_.begin();
    for (const Reduction& reduction : reductions_) {
      Value*& so_far = registers[reduction.first + own];
      so_far = nest_.vectors_per_scale > 1 ? with_scaled_terms(nest_[reduction.id], so_far, cell)
                                           : with_term(nest_[reduction.id], so_far, cell);
      if (nest_.running)
        tile_.define(reduction.id, cell, convert(builder_, so_far, nest_[reduction.id].type));
    }
  }
}

void Accumulators::end_block(std::size_t block) {
  for (const Reduction& reduction : reductions_) {
    for (std::size_t own = 0; block < reduction.totals && own < cells_.size(); ++own) {
      Value*& sum = registers[reduction.first + block * cells_.size() + own];
      Value*& total = registers[reduction.first + (block + 1) * cells_.size() + own];
      total = builder_.CreateFAdd(total, convert(builder_, sum, nest_.totals[block]));
      sum = start(ValueType::F32, ScalarOp::Add);
    }
  }
}

Value* Accumulators::across_lanes(const Expr& reduce, Value* vector) {
  for (int half = nest_.schedule.width / 2; half > 1; half /= 2) {
    std::vector<int> lanes(half);
    std::iota(lanes.begin(), lanes.end(), 0);
    Value* low = builder_.CreateShuffleVector(vector, lanes);
    std::iota(lanes.begin(), lanes.end(), half);
    vector = combined(reduce, low, builder_.CreateShuffleVector(vector, lanes));
  }
  return combined(reduce, builder_.CreateExtractElement(vector, std::uint64_t{0}),
                  builder_.CreateExtractElement(vector, 1));
}

void Accumulators::finish() {
  const bool along_lanes = plan::has(nest_.reduced(), nest_.schedule.lane);
  for (const Reduction& reduction : reductions_) {
    const Expr& reduce = nest_[reduction.id];
    std::map<RegisterTile::Cell, Value*> results;
    for (std::size_t own = 0; own < cells_.size(); ++own) {
      Value* part = registers[reduction.first + own + reduction.totals * cells_.size()];
      Value*& result = results[tile_.restricted(cells_[own], ~nest_.reduced())];
      result = result ? combined(reduce, result, part) : part;
    }
    for (const auto& [cell, wide] : results) {
      Value* result = convert(builder_, wide, reduce.type);
      if (nest_.vectors_per_scale > 1)
        result = builder_.CreateFMul(result, llvm::ConstantFP::get(result->getType(), Unscaled::kFractions));
      tile_.define(reduction.id, cell, along_lanes ? across_lanes(reduce, result) : result);
    }
  }
}

}  // namespace rosetta::emit
