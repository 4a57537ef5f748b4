⍝ In the path of a `load`, {name} does not take a loop's coordinate.
for epoch = 2 { X : [] ← load "run-{epoch}.npy" }   ⍝! epoch
