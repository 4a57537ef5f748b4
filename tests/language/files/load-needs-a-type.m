⍝ load needs a declaration, or a name that has a value.
fresh ← load "data/matrix.npy"   ⍝! load fresh
