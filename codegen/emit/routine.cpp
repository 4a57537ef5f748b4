#include "codegen/emit/routine.h"

namespace rosetta::emit {
namespace {

using llvm::Value;

const char* routine_for(const Target& target) {
  return target.has_avx512 ? "rosetta_routine_avx512"
         : target.has_avx2 ? "rosetta_routine_avx2"
                           : "rosetta_routine";
}

Value* list_of(FunctionContext& context, const std::vector<Value*>& words) {
  Value* list = context.new_record(words.size() * sizeof(std::int64_t));
  for (std::size_t n = 0; n < words.size(); ++n)
    store_field(context.builder, words[n], list, n * sizeof(std::int64_t));
  return list;
}

}  // namespace

void emit_routine_call(FunctionContext& context, const plan::Call& call) {
  Builder& builder = context.builder;
  Value* record = context.new_record(sizeof(RoutineCall));
  const auto set = [&](std::size_t offset, Value* value) { store_field(builder, value, record, offset); };
  const auto set_array = [&](std::size_t offset, const plan::Call::Array& array) {
    std::vector<Value*> strides;
    for (const std::int64_t stride : array.strides) strides.push_back(builder.getInt64(stride));
    set(offset + offsetof(RoutineCall::Array, data), context.base(array.buffer));
    set(offset + offsetof(RoutineCall::Array, row_stride), builder.getInt64(array.row_stride));
    set(offset + offsetof(RoutineCall::Array, strides), list_of(context, strides));
  };
  std::vector<Value*> counts;
  for (const plan::Linear& count : call.counts) counts.push_back(context.value(count));

  set(offsetof(RoutineCall, kind), builder.getInt64(static_cast<std::int64_t>(call.kind)));
  set(offsetof(RoutineCall, element), builder.getInt64(static_cast<std::int64_t>(call.element)));
  set(offsetof(RoutineCall, n), context.value(call.n));
  set(offsetof(RoutineCall, m), context.value(call.m));
  set(offsetof(RoutineCall, rank), builder.getInt64(counts.size()));
  set(offsetof(RoutineCall, counts), list_of(context, counts));
  set_array(offsetof(RoutineCall, operands), call.operands.front());
  set_array(offsetof(RoutineCall, operands) + sizeof(RoutineCall::Array), call.operands.back());
  set_array(offsetof(RoutineCall, result), call.result);
  set(offsetof(RoutineCall, node),
      builder.getInt64(call.check.valid() ? call.check.value : RoutineCall::kNoNode));
  set(offsetof(RoutineCall, shared), context.base(call.workspace));
  emit_call(builder, builder.getVoidTy(), routine_for(context.target), {context.frame, record});
  emit_return_if(builder, context.interrupted());
  if (call.check.valid()) emit_return_if(builder, context.faulted());
}

}  // namespace rosetta::emit
