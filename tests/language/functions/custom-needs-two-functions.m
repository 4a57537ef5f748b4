Y ← (sin, 1) custom 2   ⍝! two functions
