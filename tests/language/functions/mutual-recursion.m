⍝ A function cannot call itself by way of another.
ping x ← pong x ⋄ pong x ← ping x ⋄ Y ← ping 1   ⍝! ping
