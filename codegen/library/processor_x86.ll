; Whether this processor and its operating system offer all that @needs lists. See codegen/extensions.h.

; leaf, subleaf, register, the bits that must be set in it
%Need = type { i32, i32, i32, i32 }
%Registers = type { i32, i32, i32, i32 }

define internal i32 @cpuid(i32 %leaf, i32 %subleaf, i32 %register) {
  %saved = alloca %Registers
  %all = call %Registers asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 %leaf, i32 %subleaf)
  store %Registers %all, ptr %saved
  %field = getelementptr i32, ptr %saved, i32 %register
  %value = load i32, ptr %field
  ret i32 %value
}

define internal i32 @saved_state() {
  %features = call i32 @cpuid(i32 1, i32 0, i32 2)
  %osxsave = and i32 %features, u0x8000000
  %absent = icmp eq i32 %osxsave, 0
  br i1 %absent, label %none, label %ask
ask:
  %xcr0 = call i32 asm sideeffect "xgetbv", "={ax},{cx},~{dx}"(i32 0)
  ret i32 %xcr0
none:
  ret i32 0
}

define internal i1 @processor_is_fit() {
start:
  %count = load i64, ptr @need_count
  %last_basic_leaf = call i32 @cpuid(i32 0, i32 0, i32 0)
  br label %walk
walk:
  %i = phi i64 [ 0, %start ], [ %next, %test ]
  %at_end = icmp eq i64 %i, %count
  br i1 %at_end, label %system, label %test
test:
  %row = getelementptr %Need, ptr @needs, i64 %i
  %need = load %Need, ptr %row
  %leaf = extractvalue %Need %need, 0
  %subleaf = extractvalue %Need %need, 1
  %register = extractvalue %Need %need, 2
  %bits = extractvalue %Need %need, 3
  ; Signed, since every x86-64 has the one extended leaf that is asked for.
  %answered = icmp sle i32 %leaf, %last_basic_leaf
  %value = call i32 @cpuid(i32 %leaf, i32 %subleaf, i32 %register)
  %present = and i32 %value, %bits
  %all_present = icmp eq i32 %present, %bits
  %met = and i1 %answered, %all_present
  %next = add i64 %i, 1
  br i1 %met, label %walk, label %unfit
system:
  %needed = load i32, ptr @needed_state
  %state = call i32 @saved_state()
  %saved = and i32 %state, %needed
  %all_saved = icmp eq i32 %saved, %needed
  ret i1 %all_saved
unfit:
  ret i1 false
}
