// Layouts, pointers into every space, and atomics.
struct Particle { at: vec3f, mass: f32, @align(32) turn: mat3x3f, @size(12) id: u32, flags: array<vec2i, 2> }
struct World { count: atomic<u32>, least: atomic<i32>, particles: array<Particle> }
struct Settings { scale: mat2x2f, weights: array<f32, 3>, shift: vec2u }
struct Inputs { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3<u32> }

@group(0) @binding(0) var<storage, read_write> world: World;
@group(1) @binding(3) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage> table: array<f32>;
@group(0) @binding(2) var<storage, read> single: f32;
var<push_constant> pushed: vec2u;

var<workgroup> tile: array<array<Particle, 8>, 64>;
var<workgroup> tally: array<atomic<u32>, 8192>;
var<workgroup> chosen: u32;
var<private> seen: array<bool, 4>;

const primes = array(2, 3, 5, 7);

fn swap(a: ptr<function, f32>, b: ptr<function, f32>) { let old = *a; *a = *b; *b = old; }
fn last(t: ptr<storage, array<f32>>) -> f32 { return t[arrayLength(t) - 1u]; }
fn push(p: ptr<storage, Particle, read_write>, by: f32) { (*p).at.y += by; p.mass = by; }
fn bump(counter: ptr<workgroup, atomic<u32>>) -> u32 { return atomicAdd(counter, 1u); }
fn mark(flag: ptr<private, bool>) { *flag = true; }
fn scramble(p: ptr<function, Particle>, k: u32) { swap(&p.turn[k][1], &p.mass); }

@compute @workgroup_size(8, 4, 2)
fn main(in: Inputs, @builtin(local_invocation_id) local: vec3u, @builtin(global_invocation_id) id: vec3u) {
  let k = id.x % arrayLength(&world.particles);
  var p = world.particles[k];
  var x = single;
  scramble(&p, local.y % 3u);
  swap(&x, &p.mass);
  p.at = p.turn * p.at + vec3(settings.scale * vec2f(settings.shift + pushed), settings.weights[local.z]);
  p.flags[local.z] = vec2(primes[local.y], vec4i(in.group.xyzx)[local.y]).yx;
  tile[local.y][local.x] = p;
  chosen = in.groups.x;
  mark(&seen[local.y]);
  if workgroupUniformLoad(&chosen) > 0u { workgroupBarrier(); }
  world.particles[k] = tile[0][bump(&tally[k]) % 8u];
  storageBarrier();
  push(&world.particles[k], last(&table) + x + f32(seen[0]));

  let counter = &world.count;
  atomicStore(counter, atomicLoad(counter) + atomicSub(counter, 1) + atomicMax(counter, k) + atomicMin(counter, k));
  atomicAnd(counter, atomicOr(counter, atomicXor(counter, atomicExchange(counter, 3))));
  let result = atomicCompareExchangeWeak(&world.least, atomicMin(&world.least, -1), atomicMax(&world.least, 1));
  if result.exchanged { world.particles[0].id = u32(result.old_value); }
}
