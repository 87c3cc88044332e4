// Every statement, and every way out of one.
@group(0) @binding(0) var<storage, read_write> out: array<i32>;

override steps = 5;
override width: u32 = u32(steps) * 2;
const_assert steps > 0;
var<private> calls = 0;

fn counted(n: i32) -> bool { calls++; return n > 2; }

fn collatz(start: u32) -> i32 {
  var n = start;
  var turns = 0;
  loop {
    if n <= 1u { return turns; }
    let next = select(n / 2u, 3u * n + 1u, n % 2u == 1u);
    continuing { n = next; turns += 1; }
  }
}

fn classify(n: i32) -> i32 {
  switch n {
    case -1, 0: { return 10; }
    case 1, default: { if n > 50 { break; } else { return 20; } }
    case 2 { }
  }
  return 30;
}

fn sign_of(n: i32) -> i32 {
  if n < 0 { return -1; } else if n == 0 { return 0; } else { return 1; }
}

@compute @workgroup_size(width)
fn main(@builtin(local_invocation_index) k: u32) {
  let n = i32(k) - 1;
  var sum = 0;
  for (var a = 0; a < steps; a++) {
    switch a {
      case 1: { continue; }
      default: { sum += a * n; }
    }
    var b: i32;
    while b < a { b++; if b == 3 { break; } sum--; }
  }
  loop {
    sum += 7;
    if sum % 2 == 0 { continue; }
    sum += 2;
    continuing { let done = sum > 40; break if done; }
  }
  loop { { let sum = 3; _ = sum; } break; }
  if (n > 4 && counted(n)) || (n < 2 && !counted(n)) { sum += 1000; }
  out[k] = sum + 10000 * calls + 100000 * (classify(n) + sign_of(n) + collatz(k));
}
