⍝ A field is restored from the key that save gave it.
Θ ← (w: 0, inner: (t: 0))
Θ.inner ← load "data/run.safetensors"
output Θ
⍝= Θ.w [] 0
⍝= Θ.inner.t [] 7
