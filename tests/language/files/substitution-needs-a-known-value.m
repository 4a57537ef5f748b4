⍝ {name} does not take a loop's coordinate.
for epoch = 2 { X ← epoch ⋄ save "run-{epoch}.npy" X }   ⍝! epoch
