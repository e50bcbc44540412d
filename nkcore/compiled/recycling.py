"""Cheap temporary arrays for callbacks, which make the same few again at every call.

numba gets each array from malloc and counts references with atomic instructions, which together take
longer than most users' parts. A callback runs on one thread. So it counts plainly, and keeps a
reference to its first few arrays: one that has no other reference is free to use again.
"""

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary

_RUNTIME = """
%Memory = type { i64, ptr, ptr, ptr, i64 }  ; numba's MemInfo: references, ..., data, bytes
@kept = internal global [8 x ptr] zeroinitializer

declare ptr @NRT_MemInfo_alloc_safe_aligned(i64, i32)
declare void @NRT_MemInfo_call_dtor(ptr)

define ptr @NRT_MemInfo_alloc_aligned(i64 %bytes, i32 %alignment) {
start:
  br label %look
look:
  %at = phi i64 [0, %start], [%next, %onward]
  %place = getelementptr ptr, ptr @kept, i64 %at
  %old = load ptr, ptr %place
  %is_empty = icmp eq ptr %old, null
  br i1 %is_empty, label %allocate, label %compare
compare:
  %references = load i64, ptr %old
  %size_place = getelementptr %Memory, ptr %old, i64 0, i32 4
  %size = load i64, ptr %size_place
  %is_free = icmp eq i64 %references, 1
  %fits = icmp eq i64 %size, %bytes
  %serves = and i1 %is_free, %fits
  br i1 %serves, label %lend, label %onward
onward:
  %next = add i64 %at, 1
  %is_last = icmp eq i64 %next, 8
  br i1 %is_last, label %allocate, label %look
allocate:
  %new = call ptr @NRT_MemInfo_alloc_safe_aligned(i64 %bytes, i32 %alignment)
  %is_small = icmp ult i64 %bytes, 65536
  %is_real = icmp ne ptr %new, null
  %has_room = and i1 %is_empty, %is_small
  %is_kept = and i1 %has_room, %is_real
  br i1 %is_kept, label %keep, label %give
keep:
  store ptr %new, ptr %place
  br label %lend
lend:
  %memory = phi ptr [%old, %compare], [%new, %keep]
  store i64 2, ptr %memory
  ret ptr %memory
give:
  ret ptr %new
}

define void @NRT_incref(ptr %memory) {
  %is_unowned = icmp eq ptr %memory, null
  br i1 %is_unowned, label %done, label %count
count:
  %before = load i64, ptr %memory
  %after = add i64 %before, 1
  store i64 %after, ptr %memory
  br label %done
done:
  ret void
}

define void @NRT_decref(ptr %memory) {
  %is_unowned = icmp eq ptr %memory, null
  br i1 %is_unowned, label %done, label %count
count:
  %before = load i64, ptr %memory
  %after = sub i64 %before, 1
  store i64 %after, ptr %memory
  %was_last = icmp eq i64 %after, 0
  br i1 %was_last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(ptr %memory)
  br label %done
done:
  ret void
}
"""


class Recycling(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        runtime = llvm.parse_assembly(_RUNTIME)
        runtime.triple, runtime.data_layout = self._final_module.triple, self._final_module.data_layout
        replaced = [function.name for function in runtime.functions if not function.is_declaration]
        self._final_module.link_in(runtime)
        for name in replaced:  # so that no other compiled code finds them
            self._final_module.get_function(name).linkage = "internal"
        super()._optimize_final_module()
