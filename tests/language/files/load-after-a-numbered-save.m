x ← 1
for t = 2 { save "never-{t}.npy" x }
y : [] ← load "./never-1.npy"   ⍝! saved earlier
