⍝ What a loop in a block collects or updates is chosen like any other name.
input c ← 0
axis i = 3
U : [i] ← 7
if c {
  for i { H[i] ← i ⋄ U[i] ← i }
} else {
  for i { H[i] ← 10×i }
}
output H, U
⍝= H [i=3] 0 10 20
⍝= U [i=3] 7 7 7
