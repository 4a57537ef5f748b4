#include "codegen/native.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include "base/error.h"

namespace rosetta {

const std::string& native_triple() {
  static const std::string triple = llvm::sys::getProcessTriple();
  return triple;
}

const llvm::Target& native_backend() {
  static const llvm::Target* const backend = [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    std::string failure;
    const llvm::Target* found = llvm::TargetRegistry::lookupTarget(native_triple(), failure);
    ensure(found != nullptr, failure);
    return found;
  }();
  return *backend;
}

}  // namespace rosetta
