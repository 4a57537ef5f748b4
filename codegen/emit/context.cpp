#include "codegen/emit/context.h"

#include <llvm/IR/Module.h>

namespace rosetta::emit {

llvm::Value* load_field(Builder& builder, llvm::Type* type, llvm::Value* record, std::size_t offset) {
  return builder.CreateLoad(type, at_offset(builder, record, static_cast<std::int64_t>(offset)));
}

void store_field(Builder& builder, llvm::Value* value, llvm::Value* record, std::size_t offset) {
  builder.CreateStore(value, at_offset(builder, record, static_cast<std::int64_t>(offset)));
}

FunctionContext::FunctionContext(Builder& writer, const plan::Plan& planned, const Target& processor,
                                 llvm::Value* own_frame, llvm::Value* scratch)
    : builder(writer),
      plan(planned),
      target(processor),
      frame(own_frame),
      prologue_(writer.getContext()),
      scratch_(scratch) {
  state_ = load_field(builder, builder.getPtrTy(), frame, offsetof(Frame, state));
  arena_ = load_field(builder, builder.getPtrTy(), frame, offsetof(Frame, arena));
  arrays_ = load_field(builder, builder.getPtrTy(), frame, offsetof(Frame, arrays));
  llvm::BasicBlock* body =
      llvm::BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
  prologue_.SetInsertPoint(builder.CreateBr(body));
  builder.SetInsertPoint(body);
}

llvm::Value* FunctionContext::base(plan::BufferId id) {
  const plan::Buffer& buffer = plan[id];
  if (!buffer.external() && !bases_.contains(id))
    return at_offset(builder, buffer.home == plan::Buffer::Home::Scratch ? scratch_ : arena_, buffer.offset);
  llvm::Value*& known = bases_[id];
  if (!known) known = load_field(prologue_, builder.getPtrTy(), arrays_, sizeof(void*) * buffer.argument);
  return known;
}

void FunctionContext::take_parameters(const plan::SharedCode& code) {
  llvm::Value* table = load_field(prologue_, builder.getPtrTy(), frame, offsetof(Frame, parameters));
  std::size_t taken = 0;
  const auto next = [&] {
    return load_field(prologue_, builder.getInt64Ty(), table, sizeof(std::int64_t) * taken++);
  };
  for (const plan::BufferId id : code.buffers) {
    const plan::Buffer& buffer = plan[id];
    llvm::Value* start = buffer.external()                            ? arrays_
                         : buffer.home == plan::Buffer::Home::Scratch ? scratch_
                                                                      : arena_;
    llvm::Value* place = prologue_.CreatePtrAdd(start, next());
    bases_[id] = buffer.external() ? prologue_.CreateLoad(builder.getPtrTy(), place) : place;
  }
  for (int site = 0; site < std::ssize(code.sites); ++site) define({plan::Var::Kind::Site, site}, next());
}

void FunctionContext::list_parameters(const plan::SharedCode& code,
                                      std::vector<std::uint64_t>& numbers) const {
  for (const plan::BufferId id : code.buffers)
    numbers.push_back(plan[id].external() ? sizeof(void*) * plan[id].argument : plan[id].offset);
  numbers.insert(numbers.end(), code.sites.begin(), code.sites.end());
}

llvm::Value* FunctionContext::table_of(const std::vector<std::uint64_t>& numbers) const {
  llvm::Constant* values = llvm::ConstantDataArray::get(builder.getContext(), numbers);
  return new llvm::GlobalVariable(*builder.GetInsertBlock()->getModule(), values->getType(),
                                  /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage, values);
}

void FunctionContext::give_parameters(llvm::Value* table) const {
  store_field(builder, table, frame, offsetof(Frame, parameters));
}

llvm::Value* FunctionContext::position_slot(int depth) const {
  return at_offset(builder, frame, static_cast<std::int64_t>(sizeof(Frame) + sizeof(std::int64_t) * depth));
}

llvm::Value* FunctionContext::size_slot(Builder& writer, int size) const {
  llvm::Value* sizes = load_field(writer, writer.getPtrTy(), state_, offsetof(CallState, sizes));
  return writer.CreateConstGEP1_64(writer.getInt64Ty(), sizes, size);
}

llvm::Value* FunctionContext::value(const plan::Length& length) {
  return divided_up(builder, value(length.count), length.unit);
}

llvm::Value* FunctionContext::value(plan::Var var) {
  // A size changes only between kernels.
  const bool is_size = var.kind == plan::Var::Kind::Size;
  if (is_size && !scratch_) return builder.CreateLoad(builder.getInt64Ty(), size_slot(builder, var.index));
  llvm::Value*& known = variables_[var];
  if (!known && is_size) known = prologue_.CreateLoad(builder.getInt64Ty(), size_slot(prologue_, var.index));
  if (!known)
    known =
        load_field(prologue_, builder.getInt64Ty(), frame, sizeof(Frame) + sizeof(std::int64_t) * var.index);
  return known;
}

llvm::Value* FunctionContext::value(const plan::Linear& linear) {
  llvm::Value* sum = builder.getInt64(linear.offset());
  for (const auto& [var, stride] : linear.terms())
    sum = builder.CreateAdd(builder.CreateMul(value(var), builder.getInt64(stride)), sum);
  return sum;
}

llvm::Value* FunctionContext::interrupted() const {
  llvm::Value* flag = builder.CreateLoad(builder.getPtrTy(), state_field(offsetof(CallState, interrupted)));
  return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), flag, /*isVolatile=*/true));
}

llvm::Value* FunctionContext::faulted() const {
  llvm::Value* fault = builder.CreateLoad(builder.getInt64Ty(), state_field(offsetof(CallState, fault)));
  return builder.CreateICmpNE(fault, builder.getInt64(CallState::kNoFault));
}

void FunctionContext::report_if(llvm::Value* bad, NodeId node, llvm::Value* value) {
  const auto* lanes = llvm::dyn_cast<llvm::FixedVectorType>(bad->getType());
  if (lanes) bad = builder.CreateBitCast(bad, builder.getIntNTy(lanes->getNumElements()));
  emit_rarely(builder, builder.CreateIsNotNull(bad), [&] {
    if (!value) {
      value = builder.getInt64(0);
    } else if (lanes) {
      value = builder.CreateExtractElement(
          value, builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bad, builder.getTrue()));
    }
    value = value->getType()->isIntegerTy() ? builder.CreateSIToFP(value, builder.getDoubleTy())
                                            : builder.CreateFPExt(value, builder.getDoubleTy());
    emit_call(builder, builder.getVoidTy(), "rosetta_fault", {frame, builder.getInt64(node.value), value});
  });
}

}  // namespace rosetta::emit
