⍝ Early stopping
axis n = 4
X : [n] ← 0 1 2 3
Y : [n] ← 1.2 2.9 5.1 6.8
W ← 0 ⋄ B ← 0
for step ≤ 100000 {
  L ← mean (Y − (B + W×X))²
  (δW δB) ← ∇(W B) L
  if (|δW) > 5 { g ← 5 × ×δW } else { g ← δW }   ⍝ clipped
  W ← W − 0.02 × g
  if 2|step { B ← B − 0.1 × δB }
  Losses[step] ← L
} until (|∇W mean (Y − (B + W×X))²) < 0.01
output W, B, Losses
