⍝ A collected value may not have the loop's axis.
for time = 2 { H[time] ← ⍳[time] }   ⍝! time
