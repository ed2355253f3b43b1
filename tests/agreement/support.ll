; What the programs of execute.py call.

@format = private constant [7 x i8] c"%d %lx\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
define void @print(i32 %number, i64 %bits) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i64 %bits)
  call i32 @putchar(i32 10)
  ret void
}

; Older C runtimes lack this rounding, which all bf16 arithmetic ends in.
define bfloat @__truncsfbf2(float %value) {
  %bits = bitcast float %value to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %rounded = lshr i32 %sum, 16
  %short = trunc i32 %rounded to i16
  %is_nan = fcmp uno float %value, %value
  %chosen = select i1 %is_nan, i16 32704, i16 %short
  %result = bitcast i16 %chosen to bfloat
  ret bfloat %result
}

define i64 @opaque(i64 %value) {
  ret i64 %value
}
