⍝ Outside a loop, X[a] is an error even if a value is called a.
X : [time] ← 1 2 3
time ← 1
Y ← X[time]   ⍝! time
