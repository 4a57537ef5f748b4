#include "codegen/pointer_steps.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <vector>

namespace rosetta {
namespace {

namespace pattern = llvm::PatternMatch;

// Each costs an addition on every turn. More than this do better to share a multiple of the counter.
constexpr std::size_t kMostPointers = 6;

struct Pointer {
  llvm::GetElementPtrInst* address;
  llvm::ConstantInt* stride;
};

std::vector<Pointer> pointers_that_follow(llvm::PHINode& counter, const llvm::Loop& loop) {
  std::vector<Pointer> pointers;
  for (llvm::User* bytes : counter.users()) {
    llvm::ConstantInt* stride = nullptr;
    if (!match(bytes, pattern::m_Mul(pattern::m_Specific(&counter), pattern::m_ConstantInt(stride))))
      continue;
    for (llvm::User* user : bytes->users()) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
      if (address && address->getSourceElementType()->isIntegerTy(8) && loop.contains(address) &&
          loop.isLoopInvariant(address->getPointerOperand()))
        pointers.push_back({address, stride});
    }
  }
  return pointers;
}

void step_pointers(const llvm::Loop& loop, llvm::PHINode& counter) {
  llvm::BasicBlock* before = loop.getLoopPredecessor();
  llvm::BasicBlock* last = loop.getLoopLatch();
  llvm::ConstantInt* step = nullptr;
  if (!before || !last ||
      !match(counter.getIncomingValueForBlock(last),
             pattern::m_Add(pattern::m_Specific(&counter), pattern::m_ConstantInt(step))))
    return;
  const std::vector<Pointer> pointers = pointers_that_follow(counter, loop);
  if (pointers.size() > kMostPointers) return;
  for (const auto& [address, stride] : pointers) {
    llvm::PHINode* stepped = llvm::IRBuilder<>(&counter).CreatePHI(address->getType(), 2);
    llvm::IRBuilder<> builder(before->getTerminator());
    llvm::Value* skipped = builder.CreateMul(counter.getIncomingValueForBlock(before), stride);
    llvm::Value* first = builder.CreatePtrAdd(address->getPointerOperand(), skipped);
    builder.SetInsertPoint(last->getTerminator());
    llvm::Value* next = builder.CreatePtrAdd(stepped, builder.CreateMul(step, stride));
    for (llvm::BasicBlock* from : counter.blocks()) stepped->addIncoming(from == last ? next : first, from);
    address->replaceAllUsesWith(stepped);
    address->eraseFromParent();
  }
}

}  // namespace

void step_pointers(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    for (llvm::PHINode& phi : loop->getHeader()->phis()) step_pointers(*loop, phi);
  }
}

}  // namespace rosetta
