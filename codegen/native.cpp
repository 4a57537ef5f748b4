#include "codegen/native.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <array>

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
    // Slow passes that only LLVM's command line turns off. pointer_steps.h does the work of the first, and a
    // processor that reorders instructions itself gains nothing by the second.
    const std::array words = {"mc", "-disable-lsr", "-disable-post-ra"};
    llvm::cl::ParseCommandLineOptions(words.size(), words.data());
    std::string failure;
    const llvm::Target* found = llvm::TargetRegistry::lookupTarget(native_triple(), failure);
    ensure(found != nullptr, failure);
    return found;
  }();
  return *backend;
}

}  // namespace rosetta
