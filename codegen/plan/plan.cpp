#include "codegen/plan/plan.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace rosetta::plan {
namespace {

// Rows a multiple of this many bytes apart fall into few of the cache's sets.
constexpr std::int64_t kAliasingStride = 1024;

std::int64_t saturating_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

// Fills in the strides, and returns the number of elements.
std::int64_t lay_out(const Buffer& buffer, std::vector<std::int64_t>& strides) {
  strides.assign(buffer.extents.size(), 0);
  if (buffer.order.empty()) return 1;
  const int inner = buffer.order.back();
  const std::int64_t width = byte_width(buffer.dtype);
  strides[inner] = 1;
  std::int64_t size = buffer.panel ? buffer.panel : round_up(buffer.extents[inner], buffer.row_multiple);
  const bool skews = buffer.row_multiple > 1 && !buffer.panel && buffer.order.size() > 1;
  if (skews && size % (kAliasingStride / width) == 0) size += kCacheLine / width;
  for (int depth = static_cast<int>(buffer.order.size()) - 1; depth >= 0; --depth) {
    const int dimension = buffer.order[depth];
    if (dimension != inner) {
      strides[dimension] = size;
      size = saturating_product(size, buffer.extents[dimension]);
    }
    if (buffer.panel && depth == buffer.panel_depth) {
      strides[inner] = size / buffer.panel;
      size = saturating_product(size, divide_up(buffer.extents[inner], buffer.panel));
    }
  }
  return size;
}

}  // namespace

double Buffer::volume() const {
  double product = 1;
  for (const std::int64_t extent : extents) product *= static_cast<double>(extent);
  return product;
}

std::vector<std::int64_t> Buffer::strides() const {
  std::vector<std::int64_t> strides;
  lay_out(*this, strides);
  return strides;
}

std::int64_t Buffer::bytes() const {
  std::vector<std::int64_t> strides;
  const std::int64_t elements = lay_out(*this, strides);
  return is_quantised(dtype) ? bytes_for(dtype, elements) : saturating_product(elements, byte_width(dtype));
}

std::int64_t count_tasks(const Splits& splits) {
  std::int64_t count = 1;
  for (const Split& split : splits) count *= split.chunks();
  return count;
}

Kernel::Stage Kernel::Stage::part(LoopMask kept, NestLoop::Role role) const {
  Stage part = *this;
  part.nest.stores.clear();
  for (const LoopId loop : nest.loops.ids()) {
    part.nest.loops[loop].role = role;
    if (has(kept, loop)) continue;
    part.nest.loops[loop].extent = 1;
    part.nest.loops[loop].length.reset();
    std::ranges::replace(part.loops, loop, LoopId());
  }
  return part;
}

double Kernel::tiles_of(const Stage& stage) const {
  double count = 1;
  for (const SplitId split : splits.ids()) {
    if (stage.is_cut_by(split)) count *= static_cast<double>(splits[split].tiles());
  }
  return count;
}

std::vector<SplitId> Kernel::tails_of(const Stage& stage) const {
  std::vector<SplitId> tails;
  for (const SplitId split : splits.ids()) {
    if (stage.is_cut_by(split) && splits[split].has_tail()) tails.push_back(split);
  }
  return tails;
}

Extents Kernel::extents_of(const Stage& stage, std::size_t variant) const {
  Extents extents = stage.nest.extents();
  for (const SplitId split : tails_of(stage)) {
    if (variant % 2 == 1) extents[stage.loops[split]] = splits[split].extent % splits[split].tile;
    variant /= 2;
  }
  return extents;
}

std::vector<NodeId> Kernel::checks() const {
  std::vector<NodeId> nodes;
  for (const Stage& stage : stages) {
    for (const Expr& expr : stage.nest.exprs) nodes.push_back(expr.check);
    for (const Store& store : stage.nest.stores) nodes.push_back(store.check);
  }
  std::erase(nodes, NodeId{});
  return nodes;
}

BufferId Plan::add(Buffer buffer) {
  if (buffer.order.empty()) {
    buffer.order.resize(buffer.extents.size());
    std::iota(buffer.order.begin(), buffer.order.end(), 0);
  }
  buffers.push_back(std::move(buffer));
  return BufferId(buffers.size() - 1);
}

std::size_t code_of(const Plan& plan, std::size_t step) {
  const std::optional<SharedCode>& shared = std::get<Kernel>(plan.steps[step]).shared;
  return shared ? shared->original : step;
}

void for_each_use(const Step& step, const std::function<void(BufferId, bool)>& visit) {
  const auto visit_nest = [&](const Nest& nest) {
    for (const Reference& reference : references(nest)) visit(reference.access->buffer, reference.writes);
  };
  if (const auto* nest = std::get_if<Nest>(&step)) visit_nest(*nest);
  if (const auto* kernel = std::get_if<Kernel>(&step)) {
    for (const Kernel::Stage& stage : kernel->stages) visit_nest(stage.nest);
    for (const WrittenBehind& array : kernel->written_behind) visit(array.staging, true);
  }
  if (const auto* perform = std::get_if<Perform>(&step)) {
    for (const BufferId value : perform->values) visit(value, false);
  }
  if (const auto* call = std::get_if<Call>(&step)) {
    for (const Call::Array& operand : call->operands) visit(operand.buffer, false);
    visit(call->result.buffer, true);
    visit(call->workspace, true);
  }
  if (const auto* set = std::get_if<SetSize>(&step)) visit(set->value, false);
  if (const auto* begin = std::get_if<LoopBegin>(&step); begin && begin->counter.valid())
    visit(begin->counter, false);
  if (const auto* end = std::get_if<LoopEnd>(&step); end && end->counter.valid()) visit(end->counter, false);
}

Linear address(const Buffer& buffer, const Access& access) {
  const std::vector<Linear>& index = access.index;
  if (index.empty()) return access.flat;
  const std::vector<std::int64_t> strides = buffer.strides();
  Linear sum;
  for (std::size_t dimension = 0; dimension < index.size(); ++dimension) {
    sum = sum + index[dimension] * strides[dimension];
  }
  return sum;
}

void flatten(const Plan& plan, Nest& nest) {
  for_each_access(nest, [&](Access& access) {
    access.flat = address(plan[access.buffer], access);
    access.index.clear();
    if (access.panel_loop.valid() && nest.loops[access.panel_loop].extent <= plan[access.buffer].panel) {
      const Var within = local(std::exchange(access.panel_loop, {}));
      access.flat = access.flat + Linear(within) * (1 - access.flat.stride(within));
    }
  });
  coalesce_loops(nest);
}

}  // namespace rosetta::plan
