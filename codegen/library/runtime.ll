; What every library does around its entry. runtime.cpp appends the program's own constants, and puts the
; library's name in place of `m` in @m and @m_*. All of it is compiled for the oldest processor, so that it can
; refuse one.

; As in codegen/call.h: threads, stream, fault, fault_value, interrupted, perform, host.
%CallState = type { i64, i64, i64, double, ptr, ptr, ptr }
; name, bytes, its slot among the entry's arrays, the slot of its Given or -1, whether it may be null
%Argument = type { ptr, i64, i64, i64, i1 }
; node, the format of its message
%Check = type { i64, ptr }
; next, busy, mapping, its length, the arena inside it, its length
%Arena = type { ptr, i32, ptr, i64, ptr, i64 }

declare void @rosetta_entry(ptr, ptr, ptr)

declare i32 @omp_get_max_threads()
declare i32 @__register_atfork(ptr, ptr, ptr, ptr)
declare void @__cxa_finalize(ptr)
declare ptr @calloc(i64, i64)
declare ptr @dlopen(ptr, i32)
declare i32 @fclose(ptr)
declare ptr @fopen(ptr, ptr)
declare i64 @fread(ptr, i64, i64, ptr)
declare i32 @madvise(ptr, i64, i32)
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @munmap(ptr, i64)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i32 @sscanf(ptr, ptr, ...)
declare ptr @strrchr(ptr, i32)

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @finish, ptr null }]

@fit = internal global i1 false
@forked = internal global i1 false
@stream = internal global i64 0, align 8
@first_arena = internal global %Arena zeroinitializer, align 8
@arenas = internal global ptr @first_arena, align 8
@message = internal thread_local global [2048 x i8] zeroinitializer
@one = internal constant i64 1
@never = internal constant i32 0

; ---- Loading and unloading

@libgomp = private constant [13 x i8] c"libgomp.so.1\00"
@stat_path = private constant [16 x i8] c"/proc/self/stat\00"
@read_mode = private constant [3 x i8] c"re\00"
@stat_flags = private constant [29 x i8] c") %*c %*d %*d %*d %*d %*d %u\00"

define internal void @start() {
  %fit = call i1 @processor_is_fit()
  store i1 %fit, ptr @fit
  %forked = call i1 @is_forked_child()
  store i1 %forked, ptr @forked
  ; Any address of this library serves to name it to libc.
  call i32 @__register_atfork(ptr null, ptr null, ptr @note_fork, ptr @forked)
  ; Or dlclose would unload libgomp from under its idle threads. RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE
  call ptr @dlopen(ptr @libgomp, i32 4101)
  ret void
}

; At exit, other threads may still be in a call, so the list of arenas stays.
define internal void @finish() {
  call void @__cxa_finalize(ptr @forked) ; forgets @note_fork
  call void @m_release()
  ret void
}

; A child inherits libgomp's record of its parent's threads, and would wait for them for ever.
define internal void @note_fork() {
  store i1 true, ptr @forked
  ret void
}

; For a fork before this library was loaded: the kernel's flag PF_FORKNOEXEC, in the ninth field.
define internal i1 @is_forked_child() {
  %line = alloca [256 x i8]
  %flags = alloca i32
  %file = call ptr @fopen(ptr @stat_path, ptr @read_mode)
  %missing = icmp eq ptr %file, null
  br i1 %missing, label %unknown, label %read
read:
  %length = call i64 @fread(ptr %line, i64 1, i64 255, ptr %file)
  call i32 @fclose(ptr %file)
  %end = getelementptr i8, ptr %line, i64 %length
  store i8 0, ptr %end
  %name_end = call ptr @strrchr(ptr %line, i32 41) ; the last closing bracket
  %nameless = icmp eq ptr %name_end, null
  br i1 %nameless, label %unknown, label %scan
scan:
  store i32 0, ptr %flags
  call i32 (ptr, ptr, ...) @sscanf(ptr %name_end, ptr @stat_flags, ptr %flags)
  %all = load i32, ptr %flags
  %flag = and i32 %all, 64
  %set = icmp ne i32 %flag, 0
  ret i1 %set
unknown:
  ret i1 false
}

; ---- Arenas: a list that only grows, to as many as there have been calls at once. It takes no lock, so a
; fork cannot catch one held.

define internal i1 @claim(ptr %arena) {
  %busy = getelementptr %Arena, ptr %arena, i64 0, i32 1
  %was = atomicrmw xchg ptr %busy, i32 1 acquire
  %claimed = icmp eq i32 %was, 0
  ret i1 %claimed
}

define internal void @give_back(ptr %arena) {
  %busy = getelementptr %Arena, ptr %arena, i64 0, i32 1
  store atomic i32 0, ptr %busy release, align 4
  ret void
}

; Null if there is no memory.
define internal ptr @claim_any() {
start:
  %first = load atomic ptr, ptr @arenas acquire, align 8
  br label %walk
walk:
  %arena = phi ptr [ %first, %start ], [ %next, %skip ]
  %at_end = icmp eq ptr %arena, null
  br i1 %at_end, label %make, label %try
try:
  %claimed = call i1 @claim(ptr %arena)
  br i1 %claimed, label %found, label %skip
skip:
  %next = load ptr, ptr %arena
  br label %walk
found:
  ret ptr %arena
make:
  %new = call ptr @calloc(i64 1, i64 ptrtoint (ptr getelementptr (%Arena, ptr null, i64 1) to i64))
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %made, label %own
own:
  call i1 @claim(ptr %new)
  br label %push
push:
  %head = load atomic ptr, ptr @arenas acquire, align 8
  store ptr %head, ptr %new
  %swap = cmpxchg ptr @arenas, ptr %head, ptr %new release monotonic
  %pushed = extractvalue { ptr, i1 } %swap, 1
  br i1 %pushed, label %made, label %push
made:
  ret ptr %new
}

define internal void @unmap(ptr %arena) {
  %mapping_field = getelementptr %Arena, ptr %arena, i64 0, i32 2
  %length_field = getelementptr %Arena, ptr %arena, i64 0, i32 3
  %room_field = getelementptr %Arena, ptr %arena, i64 0, i32 5
  %room = load i64, ptr %room_field
  %empty = icmp eq i64 %room, 0
  br i1 %empty, label %done, label %free
free:
  %mapping = load ptr, ptr %mapping_field
  %length = load i64, ptr %length_field
  call i32 @munmap(ptr %mapping, i64 %length)
  store i64 0, ptr %room_field
  br label %done
done:
  ret void
}

; The arena's memory, mapped anew only if it has less than `bytes`, which is not 0. Null if there is none.
define internal ptr @reserve(ptr %arena, i64 %bytes) {
  %memory_field = getelementptr %Arena, ptr %arena, i64 0, i32 4
  %room_field = getelementptr %Arena, ptr %arena, i64 0, i32 5
  %room = load i64, ptr %room_field
  %enough = icmp ule i64 %bytes, %room
  br i1 %enough, label %reuse, label %map
reuse:
  %old = load ptr, ptr %memory_field
  ret ptr %old
map:
  call void @unmap(ptr %arena)
  %huge_from = load i64, ptr @huge_pages_from
  %huge_page = load i64, ptr @huge_page
  %huge = icmp uge i64 %bytes, %huge_from
  %page = select i1 %huge, i64 %huge_page, i64 1
  %slack = sub i64 %page, 1
  %both_ends = shl i64 %slack, 1
  %length = add i64 %bytes, %both_ends
  ; PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS
  %mapping = call ptr @mmap(ptr null, i64 %length, i32 3, i32 34, i32 -1, i64 0)
  %failed = icmp eq ptr %mapping, inttoptr (i64 -1 to ptr)
  br i1 %failed, label %none, label %mapped
mapped:
  br i1 %huge, label %advise, label %record
advise:
  call i32 @madvise(ptr %mapping, i64 %length, i32 14) ; MADV_HUGEPAGE
  br label %record
record:
  %past = getelementptr i8, ptr %mapping, i64 %slack
  %mask = xor i64 %slack, -1
  %memory = call ptr @llvm.ptrmask.p0.i64(ptr %past, i64 %mask)
  %mapping_field = getelementptr %Arena, ptr %arena, i64 0, i32 2
  %length_field = getelementptr %Arena, ptr %arena, i64 0, i32 3
  store ptr %mapping, ptr %mapping_field
  store i64 %length, ptr %length_field
  store ptr %memory, ptr %memory_field
  store i64 %bytes, ptr %room_field
  ret ptr %memory
none:
  ret ptr null
}

define void @m_release() {
start:
  %first = load atomic ptr, ptr @arenas acquire, align 8
  br label %walk
walk:
  %arena = phi ptr [ %first, %start ], [ %next, %step ]
  %at_end = icmp eq ptr %arena, null
  br i1 %at_end, label %done, label %try
try:
  %claimed = call i1 @claim(ptr %arena)
  br i1 %claimed, label %free, label %step
free:
  call void @unmap(ptr %arena)
  call void @give_back(ptr %arena)
  br label %step
step:
  %next = load ptr, ptr %arena
  br label %walk
done:
  ret void
}

; ---- Failures

; The only function that touches thread-local storage, whose first use may clobber vector registers.
define internal ptr @own_message() noinline {
  %text = call ptr @llvm.threadlocal.address.p0(ptr @message)
  ret ptr %text
}

define ptr @m_error() {
  %text = call ptr @own_message()
  ret ptr %text
}

define internal void @complain(ptr %format, ptr %first, ptr %second) {
  %text = call ptr @own_message()
  call i32 (ptr, i64, ptr, ...) @snprintf(ptr %text, i64 2048, ptr %format, ptr %first, ptr %second)
  ret void
}

; Every node that can fail is in @checks.
define internal void @report_fault(i64 %node, double %index) {
start:
  br label %walk
walk:
  %check = phi ptr [ @checks, %start ], [ %next, %walk ]
  %next = getelementptr %Check, ptr %check, i64 1
  %its_node = load i64, ptr %check
  %found = icmp eq i64 %its_node, %node
  br i1 %found, label %report, label %walk
report:
  %format_field = getelementptr %Check, ptr %check, i64 0, i32 1
  %format = load ptr, ptr %format_field
  %text = call ptr @own_message()
  call i32 (ptr, i64, ptr, ...) @snprintf(ptr %text, i64 2048, ptr %format, double %index)
  ret void
}

; ---- Arguments

; Whether argument `last` lies apart from all those before it.
define internal i1 @stands_apart(ptr %arguments, i64 %last) {
start:
  %own_field = getelementptr ptr, ptr %arguments, i64 %last
  %own = load ptr, ptr %own_field
  %own_row = getelementptr %Argument, ptr @arguments, i64 %last
  %own_facts = load %Argument, ptr %own_row
  %own_bytes = extractvalue %Argument %own_facts, 1
  %own_end = getelementptr i8, ptr %own, i64 %own_bytes
  br label %walk
walk:
  %i = phi i64 [ 0, %start ], [ %next, %compare ]
  %at_end = icmp eq i64 %i, %last
  br i1 %at_end, label %apart, label %compare
compare:
  %field = getelementptr ptr, ptr %arguments, i64 %i
  %other = load ptr, ptr %field
  %row = getelementptr %Argument, ptr @arguments, i64 %i
  %facts = load %Argument, ptr %row
  %bytes = extractvalue %Argument %facts, 1
  %end = getelementptr i8, ptr %other, i64 %bytes
  %passed = icmp ne ptr %other, null
  %starts_before = icmp ult ptr %other, %own_end
  %ends_after = icmp ugt ptr %end, %own
  %meets = and i1 %starts_before, %ends_after
  %overlaps = and i1 %passed, %meets
  %next = add i64 %i, 1
  br i1 %overlaps, label %refuse, label %walk
refuse:
  %own_name = extractvalue %Argument %own_facts, 0
  %name = extractvalue %Argument %facts, 0
  call void @complain(ptr @overlap_format, ptr %own_name, ptr %name)
  ret i1 false
apart:
  ret i1 true
}

; Puts the caller's arguments among the entry's arrays, where the data and defaults already are.
define internal i1 @bind(ptr %arguments, ptr %slots) {
start:
  %count = load i64, ptr @argument_count
  %inputs = load i64, ptr @input_count
  br label %walk
walk:
  %i = phi i64 [ 0, %start ], [ %next, %step ]
  %at_end = icmp eq i64 %i, %count
  br i1 %at_end, label %bound, label %look
look:
  %field = getelementptr ptr, ptr %arguments, i64 %i
  %array = load ptr, ptr %field
  %row = getelementptr %Argument, ptr @arguments, i64 %i
  %facts = load %Argument, ptr %row
  %absent = icmp eq ptr %array, null
  br i1 %absent, label %default, label %place
default:
  %optional = extractvalue %Argument %facts, 4
  br i1 %optional, label %step, label %missing
place:
  %slot = extractvalue %Argument %facts, 2
  %slot_field = getelementptr ptr, ptr %slots, i64 %slot
  store ptr %array, ptr %slot_field
  %is_output = icmp uge i64 %i, %inputs
  br i1 %is_output, label %output, label %input
output:
  %apart = call i1 @stands_apart(ptr %arguments, i64 %i)
  br i1 %apart, label %step, label %refused
input:
  %given = extractvalue %Argument %facts, 3
  %has_given = icmp sge i64 %given, 0
  br i1 %has_given, label %mark, label %step
mark:
  %given_field = getelementptr ptr, ptr %slots, i64 %given
  store ptr @one, ptr %given_field
  br label %step
step:
  %next = add i64 %i, 1
  br label %walk
missing:
  %name = extractvalue %Argument %facts, 0
  call void @complain(ptr @null_format, ptr %name, ptr null)
  br label %refused
refused:
  ret i1 false
bound:
  ret i1 true
}

; ---- Calls

define internal i64 @team_size() {
  %forked = load i1, ptr @forked
  %chosen = load i64, ptr @fixed_threads
  %fixed = select i1 %forked, i64 1, i64 %chosen
  %open = icmp eq i64 %fixed, 0
  br i1 %open, label %ask, label %known
known:
  ret i64 %fixed
ask:
  %asked = call i32 @omp_get_max_threads()
  %threads = sext i32 %asked to i64
  ret i64 %threads
}

define internal i32 @run(ptr %slots, ptr %memory, i64 %threads, i64 %stream) {
  %state = alloca %CallState
  %fresh = insertvalue %CallState { i64 0, i64 0, i64 u0x7FFFFFFFFFFFFFFF, double 0.0, ptr @never, ptr null, ptr null }, i64 %threads, 0
  %before = insertvalue %CallState %fresh, i64 %stream, 1
  store %CallState %before, ptr %state
  call void @rosetta_entry(ptr %slots, ptr %memory, ptr %state)
  %after = load %CallState, ptr %state
  %fault = extractvalue %CallState %after, 2
  %sound = icmp eq i64 %fault, u0x7FFFFFFFFFFFFFFF
  br i1 %sound, label %done, label %report
report:
  %index = extractvalue %CallState %after, 3
  call void @report_fault(i64 %fault, double %index)
  ret i32 1
done:
  ret i32 0
}

define i32 @m_call_seeded(ptr %arguments, i64 %seed) {
  %slot_bytes = load i64, ptr @slot_bytes
  %slots = alloca i8, i64 %slot_bytes, align 8
  %fit = load i1, ptr @fit
  br i1 %fit, label %bind, label %unfit
bind:
  call void @llvm.memcpy.p0.p0.i64(ptr %slots, ptr @slots, i64 %slot_bytes, i1 false)
  %bound = call i1 @bind(ptr %arguments, ptr %slots)
  br i1 %bound, label %claim, label %misused
claim:
  %arena = call ptr @claim_any()
  %no_arena = icmp eq ptr %arena, null
  br i1 %no_arena, label %exhausted, label %reserve
reserve:
  %threads = call i64 @team_size()
  %shared = load i64, ptr @shared_bytes
  %each = load i64, ptr @per_thread_bytes
  %private = mul i64 %each, %threads
  %bytes = add i64 %shared, %private
  %memory = call ptr @reserve(ptr %arena, i64 %bytes)
  %no_memory = icmp eq ptr %memory, null
  br i1 %no_memory, label %abandon, label %run
run:
  %status = call i32 @run(ptr %slots, ptr %memory, i64 %threads, i64 %seed)
  call void @give_back(ptr %arena)
  ret i32 %status
misused:
  ret i32 2
abandon:
  call void @give_back(ptr %arena)
  br label %exhausted
exhausted:
  call void @complain(ptr @memory_format, ptr null, ptr null)
  ret i32 3
unfit:
  call void @complain(ptr @unfit_format, ptr null, ptr null)
  ret i32 4
}

define i32 @m_call(ptr %arguments) {
  ; The step is 2⁶⁴ over the golden ratio, so that no call repeats the draws of a nearby seed.
  %seed = atomicrmw add ptr @stream, i64 u0x9E3779B97F4A7C15 monotonic
  %status = call i32 @m_call_seeded(ptr %arguments, i64 %seed)
  ret i32 %status
}

define void @m_seed(i64 %seed) {
  store atomic i64 %seed, ptr @stream monotonic, align 8
  ret void
}

define ptr @m_manifest() {
  ret ptr @manifest
}
