⍝ Only the odd steps write, so Y is x, 0, x², 0, x² + x⁴. Its sum is x + 2x² + x⁴.
x ← 2
Y : [n=5] ← 0
Y[n=0] ← x
for i = 2 {
  for j = 2 { if j { Y[n = 2 + 2×i] ← Y +.× Y } }
}
dx ← ∇x +/Y
ddx ← ∇x dx
output Y, dx, ddx
⍝= Y [n=5] 2 0 4 0 20
⍝= dx [] 41
⍝= ddx [] 52
