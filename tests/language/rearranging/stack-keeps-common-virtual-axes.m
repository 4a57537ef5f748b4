⍝ A stack may be repeated over whatever all its parts may; a scalar may be over anything.
axis G = 2
Y : [G, k=2] ← stack[G] (1, 2)
⍝= Y [G=2,k=2] 1 1 2 2
