#pragma once

#include <memory>
#include <string>

#include "codegen/plan/planner.h"
#include "codegen/target.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
}  // namespace llvm

namespace rosetta {

// One LLVM module on its way to machine code, for the JIT and a library alike.
class Compilation {
 public:
  explicit Compilation(Target target);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();

  [[nodiscard]] llvm::Module& module() { return *module_; }

  // Defines the function of the kernel at one of the plan's steps.
  void add_kernel(const Planned& planned, std::size_t step);
  // Defines the Entry that runs the plan. Its kernels are added first, or else to other modules.
  void add_entry(const Planned& planned);

  // Each of these optimises the module and uses it up.
  [[nodiscard]] std::string llvm_text();
  [[nodiscard]] std::string assembly();
  [[nodiscard]] std::string object();

 private:
  void optimise();
  std::string generate(bool as_text);

  Target target_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace rosetta
