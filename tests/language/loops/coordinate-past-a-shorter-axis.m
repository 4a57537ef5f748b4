⍝ A coordinate that indexes a shorter axis is checked.
X : [slot] ← 1 2
s ← 0
for t = 3 { s ← s + X[slot=t] }   ⍝! slot
