#include "codegen/emit/vector_memory.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "codegen/plan/walk.h"

namespace rosetta::emit {
namespace {

using llvm::Value;
using Values = std::vector<Value*>;

constexpr int kAnyLane = -1;

llvm::Align alignment(llvm::Type* element) { return llvm::Align(element->getScalarSizeInBits() / 8); }

Value* advanced(Builder& builder, const StridedBlock& block, std::int64_t elements) {
  return at_offset(builder, block.start, elements * (block.element->getScalarSizeInBits() / 8));
}

// The block's elements from those of one lane on, or of the last active one.
StridedBlock from_lane(Builder& builder, StridedBlock block, int lane) {
  Value* elements = builder.CreateMul(block.lanes.nearest(builder, lane), builder.getInt64(block.stride));
  block.start = builder.CreateGEP(block.element, block.start, elements);
  return block;
}

template <typename Source>
Value* shuffle(Builder& builder, Value* a, Value* b, int width, Source source_of_lane) {
  std::vector<int> sources(width);
  for (int lane = 0; lane < width; ++lane) sources[lane] = source_of_lane(lane);
  return builder.CreateShuffleVector(a, b ? b : llvm::PoisonValue::get(a->getType()), sources);
}

template <typename Test>
llvm::Constant* mask_where(Builder& builder, int width, Test holds) {
  std::vector<llvm::Constant*> bits(width);
  for (int lane = 0; lane < width; ++lane) bits[lane] = builder.getInt1(holds(lane));
  return llvm::ConstantVector::get(bits);
}

Value* load_run(Builder& builder, const StridedBlock& block, std::int64_t from, ActiveLanes lanes) {
  auto* type = llvm::FixedVectorType::get(block.element, lanes.width);
  Value* place = advanced(builder, block, from);
  if (!lanes.is_partial()) return builder.CreateAlignedLoad(type, place, alignment(type));
  return builder.CreateMaskedLoad(type, place, alignment(type), lanes.mask(builder),
                                  llvm::Constant::getNullValue(type));
}

void store_run(Builder& builder, const StridedBlock& block, std::int64_t from, Value* vector,
               ActiveLanes lanes) {
  if (lanes.count || (lanes.is_partial() && block.has_quick_masks)) {
    builder.CreateMaskedStore(vector, advanced(builder, block, from), alignment(block.element),
                              lanes.mask(builder));
    return;
  }
  for (int done = 0; done < lanes.active;) {
    const int count = static_cast<int>(std::bit_floor(static_cast<unsigned>(lanes.active - done)));
    Value* piece = count == lanes.width
                       ? vector
                       : shuffle(builder, vector, nullptr, count, [&](int lane) { return done + lane; });
    builder.CreateAlignedStore(piece, advanced(builder, block, from + done), alignment(block.element));
    done += count;
  }
}

// A vector whose lane n is element `source(n)` of the vectors laid end to end, or anything for kAnyLane.
template <typename Source>
Value* pick(Builder& builder, const Values& vectors, int width, Source source) {
  Value* picked = nullptr;
  for (int at = 1; at < static_cast<int>(vectors.size()) || !picked; ++at) {
    Value* next = at < static_cast<int>(vectors.size()) ? vectors[at] : nullptr;
    picked = shuffle(builder, picked ? picked : vectors[0], next, width, [&](int lane) {
      const int from = source(lane);
      if (from == kAnyLane || from / width > at) return kAnyLane;
      if (from / width == at) return width + from % width;
      return picked ? lane : from;
    });
  }
  return picked;
}

Value* reversed(Builder& builder, Value* vector, ActiveLanes lanes) {
  return shuffle(builder, vector, nullptr, lanes.width,
                 [&](int lane) { return lane < lanes.active ? lanes.active - 1 - lane : lane; });
}

// The same elements, from the last lane's.
StridedBlock forwards(Builder& builder, const StridedBlock& block) {
  StridedBlock same = block;
  same.start = advanced(builder, block, (block.lanes.active - 1) * block.stride);
  same.stride = -block.stride;
  return same;
}

Values load_shuffled(Builder& builder, const StridedBlock& block, int columns) {
  const int width = block.lanes.width;
  const int stride = static_cast<int>(block.stride);
  const int span = (block.lanes.active - 1) * stride + columns;
  Values runs;
  for (int from = 0; from < span; from += width)
    runs.push_back(load_run(builder, block, from, {width, span - from}));
  Values loaded;
  for (int column = 0; column < columns; ++column) {
    loaded.push_back(pick(builder, runs, width,
                          [&](int lane) { return lane < block.lanes.active ? lane * stride + column : 0; }));
  }
  return loaded;
}

void store_shuffled(Builder& builder, const StridedBlock& block, const Values& columns) {
  const int width = block.lanes.width;
  const int stride = static_cast<int>(block.stride);
  for (int from = 0; from < block.lanes.active * stride; from += width) {
    const auto source = [&](int lane) {
      const int row = (from + lane) / stride;
      const int column = (from + lane) % stride;
      return row < block.lanes.active && column < static_cast<int>(columns.size()) ? column * width + row
                                                                                   : kAnyLane;
    };
    Value* run = pick(builder, columns, width, source);
    if (static_cast<int>(columns.size()) >= stride) {
      store_run(builder, block, from, run, {width, std::min(width, block.lanes.active * stride - from)});
      continue;
    }
    llvm::Constant* mask = mask_where(builder, width, [&](int lane) { return source(lane) != kAnyLane; });
    if (!mask->isNullValue())
      builder.CreateMaskedStore(run, advanced(builder, block, from), alignment(block.element), mask);
  }
}

// Vectors that hold a matrix row by row become its columns after log₂(columns) rounds of this, and the
// reverse.
Values unzipped(Builder& builder, const Values& vectors, int width) {
  Values result;
  for (const int odd : {0, 1}) {
    for (std::size_t pair = 0; pair < vectors.size(); pair += 2) {
      result.push_back(shuffle(builder, vectors[pair], vectors[pair + 1], width,
                               [&](int lane) { return 2 * lane + odd; }));
    }
  }
  return result;
}

Values zipped(Builder& builder, const Values& vectors, int width) {
  Values result;
  const std::size_t half = vectors.size() / 2;
  for (std::size_t pair = 0; pair < half; ++pair) {
    for (const int from : {0, width / 2}) {
      result.push_back(shuffle(builder, vectors[pair], vectors[half + pair], width,
                               [&](int lane) { return from + lane / 2 + lane % 2 * width; }));
    }
  }
  return result;
}

// Lanes past a count go to the last active one's place, before that one does.
std::vector<int> lanes_to_store(ActiveLanes lanes) {
  std::vector<int> order(lanes.active);
  std::iota(order.begin(), order.end(), 0);
  if (lanes.count) std::ranges::reverse(order);
  return order;
}

void store_transposed(Builder& builder, const StridedBlock& block, Values vectors) {
  const ActiveLanes row{static_cast<int>(std::bit_ceil(vectors.size())), static_cast<int>(vectors.size())};
  const int width = block.lanes.width;
  vectors.resize(row.width, llvm::PoisonValue::get(vectors[0]->getType()));
  for (int round = 1; round < row.width; round *= 2) vectors = zipped(builder, vectors, width);
  for (const int lane : lanes_to_store(block.lanes)) {
    const int first = lane * row.width;
    Value* piece = shuffle(builder, vectors[first / width], nullptr, row.width,
                           [&](int column) { return first % width + column; });
    store_run(builder, from_lane(builder, block, lane), 0, piece, row);
  }
}

bool is_shuffled(const StridedBlock& block) {
  return block.stride != 0 && !block.lanes.count && std::abs(block.stride) <= plan::kWidestShuffledStride;
}

}  // namespace

Value* ActiveLanes::nearest(Builder& builder, int lane) const {
  if (!count || lane == 0) return builder.getInt64(lane);
  return lesser(builder, builder.getInt64(lane), builder.CreateSub(count, builder.getInt64(1)));
}

Value* ActiveLanes::mask(Builder& builder) const {
  if (count) {
    Value* end = builder.CreateVectorSplat(width, builder.CreateTrunc(count, builder.getInt32Ty()));
    return builder.CreateICmpSLT(ramp(builder.getInt32Ty(), 1), end);
  }
  return mask_where(builder, width, [&](int lane) { return lane < active; });
}

llvm::Constant* ActiveLanes::ramp(llvm::IntegerType* type, std::int64_t step) const {
  std::vector<llvm::Constant*> steps(width);
  for (int lane = 0; lane < width; ++lane)
    steps[lane] = llvm::ConstantInt::getSigned(type, lane < active ? lane * step : 0);
  return llvm::ConstantVector::get(steps);
}

Values columns_of_rows(Builder& builder, ActiveLanes lanes, int columns,
                       const std::function<Value*(int lane, int width)>& row) {
  const int width = static_cast<int>(std::bit_ceil(static_cast<unsigned>(columns)));
  Values vectors;
  for (int lane = 0; lane < lanes.width; ++lane)
    vectors.push_back(lane < lanes.active ? row(lane, width) : vectors[0]);
  for (int length = 2 * width; length <= lanes.width; length *= 2) {
    for (std::size_t pair = 0; pair < vectors.size(); pair += 2) {
      vectors[pair / 2] =
          shuffle(builder, vectors[pair], vectors[pair + 1], length, [](int lane) { return lane; });
    }
    vectors.resize(vectors.size() / 2);
  }
  for (int round = 1; round < width; round *= 2) vectors = unzipped(builder, vectors, lanes.width);
  vectors.resize(columns);
  return vectors;
}

Values load_columns(Builder& builder, const StridedBlock& block, int columns) {
  if (block.stride == 1) return {load_run(builder, block, 0, block.lanes)};
  if (is_shuffled(block) && block.stride < 0) {
    return {reversed(builder, load_columns(builder, forwards(builder, block), 1)[0], block.lanes)};
  }
  if (is_shuffled(block)) return load_shuffled(builder, block, columns);
  if (columns > 1) {
    return columns_of_rows(builder, block.lanes, columns, [&](int lane, int width) {
      return load_run(builder, from_lane(builder, block, lane), 0, {width, columns});
    });
  }
  // Single loads are as quick as a gather, and on some processors much quicker.
  Value* vector = llvm::Constant::getNullValue(llvm::FixedVectorType::get(block.element, block.lanes.width));
  for (int lane = 0; lane < block.lanes.active; ++lane) {
    vector = builder.CreateInsertElement(
        vector, builder.CreateLoad(block.element, from_lane(builder, block, lane).start), lane);
  }
  return {vector};
}

void store_columns(Builder& builder, const StridedBlock& block, Values columns) {
  if (block.stride == 1) return store_run(builder, block, 0, columns[0], block.lanes);
  if (is_shuffled(block) && block.stride < 0) {
    return store_columns(builder, forwards(builder, block), {reversed(builder, columns[0], block.lanes)});
  }
  const bool leaves_gaps = static_cast<std::int64_t>(columns.size()) < block.stride;
  if (is_shuffled(block) && (block.has_quick_masks || !leaves_gaps))
    return store_shuffled(builder, block, columns);
  if (columns.size() > 1) return store_transposed(builder, block, std::move(columns));
  for (const int lane : lanes_to_store(block.lanes))
    builder.CreateStore(builder.CreateExtractElement(columns[0], lane),
                        from_lane(builder, block, lane).start);
}

}  // namespace rosetta::emit
