// What is rarely written: constants of every type, values that are indexed at run time, and odd loops.
enable f16;

@group(0) @binding(0) var<storage, read_write> v: array<f32>;

const_assert 1h + 1h == 2h && !(1u > 2u);
const turned = mat2x2h(1, 2, 3, 4) * vec2h(1h % 0.3h + f16(true));

fn constants() -> f32 {
  let large = 1e38;
  let none = 0;
  return f32(turned.x) + 5.5f % 1e-30f + f32(5.5lf % 1e-300lf) + large * large + f32(1 / none) +
    bitcast<f32>(vec2h(1, 2)) + f32(-9223372036854775807li - 1 + i64(v[1])) + f32(-0.0lf * f64(v[3]) + 5e-324lf);
}

fn indexed(k: u32) -> f32 {
  var wide: array<vec2<u64>, 2>;
  wide[k].y = 3;
  var parts = modf(v[0]);
  parts = array(modf(1.5), modf(2.5))[k];
  return mat2x2f(1, 2, 3, 4)[k].y + array(vec2f(1, 2), vec2f(3, 4))[k].x + parts.whole + f32(wide[1li][i64(k)]);
}

fn loops(k: u32) {
  loop { if v[0] > 0 { break; } else { continue; } }
  loop { break; continuing { v[0] = 1; } }
  loop {
    v[0] += 1;
    continuing {
      loop { break; }
      switch 1 { default: { break; } }
      break if v[0] > 1 && v[1] > 2;
    }
  }
  loop { switch 1 << k { case 1u: { continue; } default: { return; } } }
}

@compute @workgroup_size(1)
fn main() {
  let whole = &v;
  var quad = vec4(constants(), indexed(arrayLength(whole)), vec2f());
  quad.wx += quad.yz;
  loops(u32(quad.w));
  _ = &v[1];
  *(&(*whole)[1]) = quad.x;
}
