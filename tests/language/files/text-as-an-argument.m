⍝ A text can be passed to a function, and a later precision still holds for what was loaded.
read name ← {
  X : [i] ← load "data/{name}.npy"
  X
}
Y ← read "f16"
precision f32
⍝= Y [i=3] 0.5 -65504 5.96046447754e-08
