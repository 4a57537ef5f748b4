⍝ Text is for file names and keys only.
"hello"   ⍝! hello
