#include "codegen/loaded_object.h"

#include <llvm/ExecutionEngine/Orc/EPCDynamicLibrarySearchGenerator.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>

#include <utility>

#include "base/error.h"
#include "support/routines/routine.h"
#include "support/team.h"

namespace rosetta {
namespace {

void check(llvm::Error error) {
  if (error) throw InternalError("generated code could not be loaded: " + llvm::toString(std::move(error)));
}

template <typename T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

}  // namespace

struct LoadedObject::Session {
  llvm::orc::ExecutionSession execution{checked(llvm::orc::SelfExecutorProcessControl::Create())};
  llvm::orc::ObjectLinkingLayer linker{execution};
  llvm::orc::JITDylib& symbols = execution.createBareJITDylib("m");

  ~Session() { llvm::consumeError(execution.endSession()); }
};

LoadedObject::LoadedObject(const std::vector<std::string>& objects) : session_(std::make_unique<Session>()) {
  session_->symbols.addGenerator(
      checked(llvm::orc::EPCDynamicLibrarySearchGenerator::GetForTargetProcess(session_->execution)));
  llvm::orc::SymbolMap team;
  const auto offer = [&](const char* name, auto* function) {
    team[session_->execution.intern(name)] = {llvm::orc::ExecutorAddr::fromPtr(function),
                                              llvm::JITSymbolFlags::Callable};
  };
  offer("rosetta_launch", rosetta_launch);
  offer("rosetta_claim", rosetta_claim);
  offer("rosetta_fault", rosetta_fault);
  offer("rosetta_routine", rosetta_routine);
#ifdef __x86_64__
  offer("rosetta_routine_avx2", rosetta_routine_avx2);
  offer("rosetta_routine_avx512", rosetta_routine_avx512);
#endif
  check(session_->symbols.define(llvm::orc::absoluteSymbols(std::move(team))));
  for (const std::string& object : objects)
    check(session_->linker.add(session_->symbols, llvm::MemoryBuffer::getMemBufferCopy(object)));
}

LoadedObject::~LoadedObject() = default;

void* LoadedObject::address(const char* name) const {
  return checked(session_->execution.lookup({&session_->symbols}, name)).getAddress().toPtr<void*>();
}

}  // namespace rosetta
