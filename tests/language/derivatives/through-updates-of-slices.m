⍝ Each step reads the whole array and writes one element, so Y is x, x², x² + x⁴. Its sum is x + 2x² + x⁴.
x ← 2
Y : [n=3] ← 0
Y[n=0] ← x
for j = 2 { Y[n=j+1] ← Y +.× Y }
dx ← ∇x +/Y
ddx ← ∇x dx
output Y, dx, ddx
⍝= Y [n=3] 2 4 20
⍝= dx [] 41
⍝= ddx [] 52
