⍝ It starts whole, but the loop makes it real.
x ← 1
for t = 2 {
  save "never-{x}.npy" x   ⍝! x whole
  x ← x ÷ 2
}
