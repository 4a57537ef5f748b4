⍝ A program has one precision.
precision f32
precision f64   ⍝! precision
