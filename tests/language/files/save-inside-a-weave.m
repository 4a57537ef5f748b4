⍝ Saving inside a weave is an error.
Y ← {x ← ⍵ ⋄ save "never.npy" x ⋄ x}¨[row] ⍳[row=2]   ⍝! save
