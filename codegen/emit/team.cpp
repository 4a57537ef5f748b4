#include "codegen/emit/team.h"

#include <llvm/IR/Module.h>

#include "codegen/emit/float_mode.h"

namespace rosetta::emit {
namespace {

using llvm::Value;

constexpr std::int64_t kMostPortions = 32;  // of one thread's range
constexpr std::int64_t kMostRanges = 4;     // that a thread takes from; each look costs a cache miss
// A range's tally has the claims from its front in the low half, and those from its back in the high half.
constexpr int kHalf = 32;

// One thread's progress through a kernel, on its stack.
struct Hand {
  Frame* frame;
  std::int64_t thread;
  std::int64_t threads;
  std::int64_t ranges_done;
  std::int64_t first_task;  // of its latest claim; `end_task` is the same once nothing is left
  std::int64_t end_task;
};

Value* load_whole(Builder& builder, Value* record, std::size_t offset) {
  return load_field(builder, builder.getInt64Ty(), record, offset);
}

Value* load_pointer(Builder& builder, Value* record, std::size_t offset) {
  return load_field(builder, builder.getPtrTy(), record, offset);
}

Value* lesser(Builder& builder, Value* a, Value* b) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
}

// Where one of so many nearly equal parts begins, and where it ends.
std::pair<Value*, Value*> part_of(Builder& builder, Value* count, Value* parts, Value* number) {
  const auto start_of = [&](Value* part) {
    return builder.CreateAdd(builder.CreateMul(part, builder.CreateUDiv(count, parts)),
                             lesser(builder, part, builder.CreateURem(count, parts)));
  };
  return {start_of(number), start_of(builder.CreateAdd(number, builder.getInt64(1)))};
}

Value* tally_of(Builder& builder, Value* tallies, Value* thread) {
  return builder.CreatePtrAdd(tallies, builder.CreateMul(thread, builder.getInt64(plan::kCacheLine)));
}

// Tries for a portion of the range that is so many threads further on. If it gets one, the function returns.
void emit_attempt(Builder& builder, Value* hand, Value* further) {
  Value* frame = load_pointer(builder, hand, offsetof(Hand, frame));
  Value* threads = load_whole(builder, hand, offsetof(Hand, threads));
  Value* owner = builder.CreateURem(
      builder.CreateAdd(load_whole(builder, hand, offsetof(Hand, thread)), further), threads);
  const auto range = part_of(builder, load_whole(builder, frame, offsetof(Frame, tasks)), threads, owner);
  Value* tasks = builder.CreateSub(range.second, range.first);
  Value* portions = lesser(builder, tasks, load_whole(builder, frame, offsetof(Frame, portions)));

  Value* is_own = builder.CreateIsNull(further);
  Value* tally = builder.CreateAtomicRMW(
      llvm::AtomicRMWInst::Add,
      tally_of(builder, load_pointer(builder, frame, offsetof(Frame, tallies)), owner),
      builder.CreateSelect(is_own, builder.getInt64(1), builder.getInt64(1LL << kHalf)), llvm::Align(8),
      llvm::AtomicOrdering::Monotonic);
  Value* front = builder.CreateAnd(tally, (1LL << kHalf) - 1);
  Value* back = builder.CreateLShr(tally, kHalf);
  emit_if(builder, builder.CreateICmpULT(builder.CreateAdd(front, back), portions), [&] {
    Value* last = builder.CreateSub(portions, builder.getInt64(1));
    const auto [first, end] =
        part_of(builder, tasks, portions, builder.CreateSelect(is_own, front, builder.CreateSub(last, back)));
    store_field(builder, builder.CreateAdd(range.first, first), hand, offsetof(Hand, first_task));
    store_field(builder, builder.CreateAdd(range.first, end), hand, offsetof(Hand, end_task));
    store_field(builder, further, hand, offsetof(Hand, ranges_done));
    builder.CreateRetVoid();
  });
}

// void claim(Hand*)
llvm::Function* claim_function(llvm::Module& module) {
  constexpr const char* kName = "team.claim";
  if (llvm::Function* known = module.getFunction(kName)) return known;
  Builder builder(module.getContext());
  llvm::Function* function = begin_function(builder, module, kName, "p");
  Value* hand = function->getArg(0);
  Value* threads = load_whole(builder, hand, offsetof(Hand, threads));
  emit_loop(builder, load_whole(builder, hand, offsetof(Hand, ranges_done)),
            lesser(builder, threads, builder.getInt64(kMostRanges)),
            [&](Value* further) { emit_attempt(builder, hand, further); });
  store_field(builder, load_whole(builder, hand, offsetof(Hand, first_task)), hand, offsetof(Hand, end_task));
  builder.CreateRetVoid();
  return function;
}

void emit_claim(Builder& builder, Value* hand) {
  builder.CreateCall(claim_function(*builder.GetInsertBlock()->getModule()), {hand});
}

void call_kernel(Builder& builder, const plan::Plan& plan, Value* kernel, Value* frame,
                 std::pair<Value*, Value*> tasks, Value* thread, Value* hand) {
  Value* scratch = builder.CreatePtrAdd(
      at_offset(builder, load_pointer(builder, frame, offsetof(Frame, arena)), plan.shared_bytes),
      builder.CreateMul(thread, builder.getInt64(plan.scratch_bytes)));
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Type* whole = builder.getInt64Ty();
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), {pointer, whole, whole, pointer, pointer},
                                       /*isVarArg=*/false);
  builder.CreateCall(type, kernel, {frame, tasks.first, tasks.second, scratch, hand});
}

// void worker(Frame*): one thread's share of the frame's kernel.
llvm::Function* emit_worker(llvm::Module& module, const plan::Plan& plan) {
  Builder builder(module.getContext());
  llvm::Function* function = begin_function(builder, module, "worker", "p");
  Value* frame = function->getArg(0);
  Value* hand =
      builder.CreateAlloca(builder.getInt64Ty(), builder.getInt64(sizeof(Hand) / sizeof(Hand::thread)));
  const auto ask = [&](const char* name) {
    return builder.CreateZExt(builder.CreateCall(module.getOrInsertFunction(name, builder.getInt32Ty())),
                              builder.getInt64Ty());
  };
  Value* thread = ask("omp_get_thread_num");
  Value* threads = ask("omp_get_num_threads");
  const auto range = part_of(builder, load_whole(builder, frame, offsetof(Frame, tasks)), threads, thread);
  store_field(builder, frame, hand, offsetof(Hand, frame));
  store_field(builder, thread, hand, offsetof(Hand, thread));
  store_field(builder, threads, hand, offsetof(Hand, threads));
  store_field(builder, builder.getInt64(0), hand, offsetof(Hand, ranges_done));
  store_field(builder, range.first, hand, offsetof(Hand, first_task));
  store_field(builder, range.second, hand, offsetof(Hand, end_task));
  Value* claims = builder.CreateIsNotNull(load_pointer(builder, frame, offsetof(Frame, tallies)));
  emit_if(builder, claims, [&] { emit_claim(builder, hand); });

  Value* first = load_whole(builder, hand, offsetof(Hand, first_task));
  Value* end = load_whole(builder, hand, offsetof(Hand, end_task));
  emit_if(builder, builder.CreateICmpULT(first, end), [&] {
    Value* mode = emit_default_float_mode(builder);
    call_kernel(builder, plan, load_pointer(builder, frame, offsetof(Frame, kernel)), frame, {first, end},
                thread, builder.CreateSelect(claims, hand, llvm::Constant::getNullValue(hand->getType())));
    emit_restore_float_mode(builder, mode);
  });
  builder.CreateRetVoid();
  return function;
}

// Leaves the frame without tallies if a thread's whole range is hardly worth one claim.
void emit_tallies(Builder& builder, Value* frame, Value* threads, Value* portions_in_all) {
  Value* portions =
      lesser(builder, builder.CreateUDiv(portions_in_all, threads), builder.getInt64(kMostPortions));
  store_field(builder, portions, frame, offsetof(Frame, portions));
  store_field(builder, llvm::Constant::getNullValue(builder.getPtrTy()), frame, offsetof(Frame, tallies));
  emit_if(builder, builder.CreateICmpUGT(portions, builder.getInt64(1)), [&] {
    llvm::AllocaInst* tallies =
        builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), plan::kCacheLine), threads);
    tallies->setAlignment(llvm::Align(plan::kCacheLine));
    emit_loop(builder, builder.getInt64(0), threads, [&](Value* thread) {
      builder.CreateStore(builder.getInt64(0), tally_of(builder, tallies, thread));
    });
    store_field(builder, tallies, frame, offsetof(Frame, tallies));
  });
}

}  // namespace

llvm::Function* launcher(llvm::Module& module, const plan::Plan& plan) {
  constexpr const char* kName = "team.launch";
  if (llvm::Function* known = module.getFunction(kName)) return known;
  Builder builder(module.getContext());
  llvm::Function* function = begin_function(builder, module, kName, "ppii");
  Value* frame = function->getArg(0);
  Value* kernel = function->getArg(1);
  Value* tasks = function->getArg(2);
  Value* threads =
      load_whole(builder, load_pointer(builder, frame, offsetof(Frame, state)), offsetof(CallState, threads));
  const auto alone = [&] { emit_call_alone(builder, plan, kernel, frame, tasks); };
  emit_if(builder, builder.CreateICmpEQ(threads, builder.getInt64(1)), alone, [&] {
    store_field(builder, kernel, frame, offsetof(Frame, kernel));
    store_field(builder, tasks, frame, offsetof(Frame, tasks));
    emit_tallies(builder, frame, threads, function->getArg(3));
    const llvm::FunctionCallee parallel =
        module.getOrInsertFunction("GOMP_parallel", builder.getVoidTy(), builder.getPtrTy(),
                                   builder.getPtrTy(), builder.getInt32Ty(), builder.getInt32Ty());
    // Always the whole team, since libgomp ends the threads that a smaller one leaves out.
    builder.CreateCall(parallel, {emit_worker(module, plan), frame,
                                  builder.CreateTrunc(threads, builder.getInt32Ty()), builder.getInt32(0)});
  });
  builder.CreateRetVoid();
  return function;
}

void emit_call_alone(Builder& builder, const plan::Plan& plan, Value* kernel, Value* frame, Value* tasks) {
  call_kernel(builder, plan, kernel, frame, {builder.getInt64(0), tasks}, builder.getInt64(0),
              llvm::Constant::getNullValue(builder.getPtrTy()));
}

void emit_claimed_tasks(Builder& builder, Value* first, Value* end, Value* hand,
                        const std::function<void(Value*)>& body) {
  std::vector<Value*> range = {first, end};
  emit_do_while(builder, range, [&] {
    body(range[0]);
    range[0] = builder.CreateAdd(range[0], builder.getInt64(1));
    emit_if(builder,
            builder.CreateAnd(builder.CreateICmpEQ(range[0], range[1]), builder.CreateIsNotNull(hand)), range,
            [&] {
              emit_claim(builder, hand);
              range = {load_whole(builder, hand, offsetof(Hand, first_task)),
                       load_whole(builder, hand, offsetof(Hand, end_task))};
            });
    return builder.CreateICmpULT(range[0], range[1]);
  });
}

}  // namespace rosetta::emit
