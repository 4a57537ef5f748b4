#pragma once

#include <map>

#include "codegen/emit/control.h"
#include "codegen/plan/plan.h"
#include "codegen/target.h"
#include "support/team.h"

namespace rosetta::emit {

// What the code of one function can reach through its frame.
class FunctionContext {
 public:
  // The builder is in the function's first block, which this ends. `scratch` is null outside a kernel.
  FunctionContext(Builder& builder, const plan::Plan& plan, const Target& target, llvm::Value* frame,
                  llvm::Value* scratch);

  [[nodiscard]] llvm::Value* base(plan::BufferId buffer);
  // In shared code, a table says where the buffers are and what the sites are.
  void take_parameters(const plan::SharedCode& code);
  void list_parameters(const plan::SharedCode& code, std::vector<std::uint64_t>& numbers) const;
  [[nodiscard]] llvm::Value* table_of(const std::vector<std::uint64_t>& numbers) const;
  void give_parameters(llvm::Value* table) const;
  [[nodiscard]] llvm::Value* position_slot(int depth) const;
  [[nodiscard]] llvm::Value* new_counter() { return prologue_.CreateAlloca(builder.getInt64Ty()); }
  [[nodiscard]] llvm::Value* new_record(std::size_t bytes) {
    return prologue_.CreateAlloca(llvm::ArrayType::get(builder.getInt64Ty(), bytes / sizeof(std::int64_t)));
  }
  // Any variable but those of a nest.
  [[nodiscard]] llvm::Value* value(plan::Var var);
  [[nodiscard]] llvm::Value* value(const plan::Linear& linear);
  [[nodiscard]] llvm::Value* value(const plan::Length& length);
  void define(plan::Var var, llvm::Value* value, std::int64_t multiple_of = 1) {
    variables_[var] = value;
    multiples_[var] = multiple_of;
  }
  // What a variable is known to be a multiple of.
  [[nodiscard]] std::int64_t multiple(plan::Var var) const {
    return multiples_.contains(var) ? multiples_.at(var) : 1;
  }
  [[nodiscard]] llvm::Value* size_slot(Builder& writer, int size) const;

  [[nodiscard]] llvm::Value* state_field(std::size_t offset) const {
    return at_offset(builder, state_, static_cast<std::int64_t>(offset));
  }
  [[nodiscard]] llvm::Value* interrupted() const;
  [[nodiscard]] llvm::Value* faulted() const;
  // Blames a node, if `bad` holds in any lane. The value of the first such lane goes with the report.
  void report_if(llvm::Value* bad, NodeId node, llvm::Value* value = nullptr);

  Builder& builder;
  const plan::Plan& plan;
  const Target& target;
  llvm::Value* const frame;

 private:
  Builder prologue_;  // for what is loaded once
  llvm::Value* scratch_;
  llvm::Value* state_;
  llvm::Value* arena_;
  llvm::Value* arrays_;
  std::map<plan::BufferId, llvm::Value*> bases_;
  std::map<plan::Var, llvm::Value*> variables_;
  std::map<plan::Var, std::int64_t> multiples_;
};

[[nodiscard]] llvm::Value* load_field(Builder& builder, llvm::Type* type, llvm::Value* record,
                                      std::size_t offset);
void store_field(Builder& builder, llvm::Value* value, llvm::Value* record, std::size_t offset);

}  // namespace rosetta::emit
