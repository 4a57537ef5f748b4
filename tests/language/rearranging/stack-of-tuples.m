⍝ stack works leaf by leaf, and unstack undoes it.
axis G = 2
S ← stack[G] ((u: 1, v: 2), (u: 3, v: 4))
(first second) ← unstack[G] S
output S, second
⍝= S.u [G=2] 1 3
⍝= S.v [G=2] 2 4
⍝= second.u [] 3
⍝= second.v [] 4
