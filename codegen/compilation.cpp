#include "codegen/compilation.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>

#include <utility>

#include "base/error.h"
#include "codegen/emit/entry.h"
#include "codegen/emit/kernel.h"
#include "codegen/native.h"
#include "codegen/pointer_steps.h"

namespace rosetta {
namespace {

llvm::TargetMachine* make_machine(const Target& target) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;  // a value that is recomputed must round alike
  return native_backend().createTargetMachine(native_triple(), target.cpu, target.features, options,
                                              llvm::Reloc::PIC_, llvm::CodeModel::Small,
                                              llvm::CodeGenOptLevel::Default);
}

}  // namespace

Compilation::Compilation(Target target)
    : target_(std::move(target)),
      machine_(make_machine(target_)),
      context_(std::make_unique<llvm::LLVMContext>()),
      module_(std::make_unique<llvm::Module>("m", *context_)) {
  module_->setTargetTriple(native_triple());
  module_->setDataLayout(machine_->createDataLayout());
}

Compilation::~Compilation() = default;

void Compilation::add_kernel(const Planned& planned, std::size_t step) {
  emit::emit_kernel(*module_, *planned.plan, step, target_);
}

void Compilation::add_entry(const Planned& planned) {
  llvm::Function* entry = emit_entry(*module_, planned, target_);
  entry->setName(planned.entry);
  entry->setLinkage(llvm::Function::ExternalLinkage);
}

void Compilation::optimise() {
  for (llvm::Function& function : *module_) {
    if (function.isDeclaration()) continue;
    function.setDoesNotThrow();
    // LLVM's tuning for most processors with AVX-512 prefers half of each register.
    function.addFnAttr("prefer-vector-width", std::to_string(8 * target_.vector_bytes));
  }
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(*module_, &stream))
    throw InternalError("the generated code is malformed: " + faults);

  // Kernels arrive tiled and vectorised: LLVM's own pipelines cost several times as much, and make them no
  // faster.
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine_->getTargetIRAnalysis()));
  passes.add(llvm::createSROAPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createLICMPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.run(*module_);
  for (llvm::Function& function : *module_) {
    if (!function.isDeclaration()) step_pointers(function);
  }
}

std::string Compilation::generate(bool as_text) {
  optimise();
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  const auto kind = as_text ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  ensure(!machine_->addPassesToEmitFile(passes, stream, nullptr, kind),
         "LLVM can write code for this machine");
  passes.run(*module_);
  return std::string(bytes);
}

std::string Compilation::llvm_text() {
  optimise();
  std::string text;
  llvm::raw_string_ostream(text) << *module_;
  return text;
}

std::string Compilation::assembly() { return generate(/*as_text=*/true); }

std::string Compilation::object() { return generate(/*as_text=*/false); }

}  // namespace rosetta
