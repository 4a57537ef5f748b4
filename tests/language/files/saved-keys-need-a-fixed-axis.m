for k ≤ 3 { P[k] ← k } until k = 1
save "never.safetensors" ("p.{k}": P)   ⍝! k size
