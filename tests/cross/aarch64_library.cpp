// usage: aarch64_library PROGRAM CPU LIBRARY SUPPORT_ARCHIVE EMPTY_LIBRARY
//
// Writes the library that `mc -o` would on an AArch64 machine. The code generator knows its machine through
// four functions, and the linker takes these definitions in place of its own.
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

#include <array>
#include <iostream>

#include "base/render.h"
#include "codegen/library/library.h"
#include "codegen/native.h"
#include "ir/check/check.h"

namespace rosetta {
namespace {

std::string support_bytes;
std::string empty_bytes;

}  // namespace

namespace embedded {
std::string_view support_archive() { return support_bytes; }
std::string_view empty_library() { return empty_bytes; }
}  // namespace embedded

const std::string& native_triple() {
  static const std::string triple = "aarch64-unknown-linux-gnu";
  return triple;
}

const llvm::Target& native_backend() {
  static const llvm::Target* const backend = [] {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
    const std::array words = {"mc", "-disable-lsr", "-disable-post-ra"};  // as in codegen/native.cpp
    llvm::cl::ParseCommandLineOptions(words.size(), words.data());
    std::string failure;
    return llvm::TargetRegistry::lookupTarget(native_triple(), failure);
  }();
  return *backend;
}

}  // namespace rosetta

int main(int argc, char** argv) try {
  using namespace rosetta;
  ensure(argc == 6, "it takes five arguments");
  support_bytes = read_source_text(argv[4]);
  empty_bytes = read_source_text(argv[5]);
  Sources sources;
  Checked checked = check_program(sources, sources.read(argv[1]), {.mode = CheckOptions::Mode::Library});
  ensure(checked.ok(), render(checked.diagnostics, sources));
  write_library(std::move(checked.program), argv[3],
                {.target = find_target(argv[2], {}),
                 .render = [&](const Diagnostic& fault) { return render(fault, sources); }});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
